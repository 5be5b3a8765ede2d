"""The child process that decodes one connection to one source.

FFmpeg can hang, crash on a damaged stream, and print passwords. In a process of its own it can be
killed, and its output is thrown away. The address arrives on stdin, where other users cannot see it.
"""
