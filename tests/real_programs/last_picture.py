"""Runs a command under `Xvfb -fbdir .`, and copies the last picture that it drew to `picture`."""

import ctypes
import subprocess
import sys
from pathlib import Path

SIDE: int = 640
PIXEL_BYTES: int = 4
NO_BACKGROUND: int = 0

x11 = ctypes.CDLL("libX11.so.6")
x11.XOpenDisplay.restype = ctypes.c_void_p
display = ctypes.c_void_p(x11.XOpenDisplay(None))

# A window with no background keeps what stood in front of it.
canvas: int = x11.XCreateSimpleWindow(display, x11.XDefaultRootWindow(display), 0, 0, SIDE, SIDE, 0, 0, 0)
x11.XSetWindowBackgroundPixmap(display, canvas, NO_BACKGROUND)
x11.XMapWindow(display, canvas)
x11.XSync(display, False)

status: int = subprocess.call(sys.argv[1:])
x11.XSync(display, False)
# The header before the pixels names the display, whose number differs from run to run.
Path("picture").write_bytes(Path("Xvfb_screen0").read_bytes()[-SIDE * SIDE * PIXEL_BYTES :])
sys.exit(status)
