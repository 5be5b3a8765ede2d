"""Users' names, made harmless as spreadsheet cells and as folders."""

import re

_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *(\.|$)")
_NOT_IN_A_FOLDER_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*%]|^[. ]|[. ]$')


def as_text_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_folder_name(name: str) -> str:
    """One path component on any system. Escapes are %XX, so two names never share a folder."""
    escaped = _NOT_IN_A_FOLDER_NAME.sub(lambda match: f"%{ord(match[0]):02X}", name)
    return f"%{ord(escaped[0]):02X}{escaped[1:]}" if _DEVICES.match(escaped) else escaped
