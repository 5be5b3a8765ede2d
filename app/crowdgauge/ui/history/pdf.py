"""The report as a PDF. Qt's text layout knows no inline SVG, so each drawing goes in as a picture."""

import re
from pathlib import Path

from PyQt6.QtCore import QBuffer, QByteArray, QMarginsF, QSizeF, Qt, QUrl
from PyQt6.QtGui import QImage, QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument
from PyQt6.QtSvg import QSvgRenderer

from crowdgauge_engine.files import write_whole

_DOTS_PER_INCH, _SHARPNESS = 110, 3
_FOR_QT = (
    "body { font-size: 12px; } h2 { margin-top: 22px; } td, th { padding-right: "
    "8px; } svg text { font-family: sans-serif; }"
)


def write_pdf(page: str, path: Path) -> None:
    writer, document = QPdfWriter(content := QBuffer()), QTextDocument()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    writer.setResolution(_DOTS_PER_INCH)
    writer.setPageLayout(
        QPageLayout(
            QPageSize(QPageSize.PageSizeId.A4),
            QPageLayout.Orientation.Portrait,
            QMarginsF(16, 16, 16, 16),
            QPageLayout.Unit.Millimeter,
        )
    )
    drawn = "".join(
        line for line in page.partition("</style>")[0].splitlines() if "svg " in line or "fill:" in line
    )
    style = f"<style>{re.sub(r'svg (?=[.a-z])', '', drawn)}</style>".encode()

    def as_picture(found: re.Match[str]) -> str:
        head, _, rest = found[0].encode().partition(b">")
        drawing = QSvgRenderer(QByteArray(head + b' xmlns="http://www.w3.org/2000/svg">' + style + rest))
        size = drawing.viewBox().size()
        image = QImage(size * _SHARPNESS, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            drawing.render(painter)
        document.addResource(
            QTextDocument.ResourceType.ImageResource.value, QUrl(name := f"drawing:{found.start()}"), image
        )
        return f'<p><img src="{name}" width="{min(size.width(), writer.width() - 20)}"></p>'

    head, _, body = page.partition("</style>")
    # The screen's margins and the printer's rules are not for Qt.
    body = (
        re.sub(r"(?m)^  (body|@|\*).*$", "", head)
        + f"{_FOR_QT}</style>"
        + re.sub(r"(?s)<svg .*?</svg>", as_picture, body)
    )
    document.setHtml(body.replace('class="figure"', 'class="figure" align="right"'))
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print(writer)
    write_whole(path, [content.data().data()])
