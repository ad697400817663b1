"""Renders a lit, textured box and a transparent sphere with pygfx, and prints a digest of the picture."""

import hashlib

import numpy
import pygfx
from rendercanvas.offscreen import RenderCanvas

board = (numpy.indices((16, 16)).sum(axis=0) % 2 * 255).astype(numpy.uint8)
texture = pygfx.Texture(board, dim=2, generate_mipmaps=True)
box = pygfx.Mesh(pygfx.box_geometry(2, 2, 2), pygfx.MeshPhongMaterial(map=texture))
box.local.euler = (0.5, 0.6, 0.0)
sphere = pygfx.Mesh(pygfx.sphere_geometry(1.0, 8, 6), pygfx.MeshBasicMaterial(color="#f80", opacity=0.5))
sphere.local.position = (0.8, 0.0, 1.5)
scene = pygfx.Scene().add(box, sphere, pygfx.AmbientLight(), pygfx.DirectionalLight())
camera = pygfx.PerspectiveCamera(60, 1)
camera.local.z = 5

canvas = RenderCanvas(size=(48, 48), pixel_ratio=1)
renderer = pygfx.renderers.WgpuRenderer(canvas)
canvas.request_draw(lambda: renderer.render(scene, camera))
picture = numpy.asarray(canvas.draw())
assert len(numpy.unique(picture)) > 20
print(hashlib.sha256(picture.tobytes()).hexdigest())
