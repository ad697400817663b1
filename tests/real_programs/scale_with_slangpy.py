"""Doubles three numbers with slangpy, whose shader prints each."""

import numpy
import slangpy

SOURCE: str = r"""
float scale(float x) {
    printf("scaling %.1f\n", x);
    return 2.0 * x;
}
"""

device = slangpy.create_device(slangpy.DeviceType.vulkan)
module = slangpy.Module.load_from_source(device, "scale", SOURCE)
print(module.scale(numpy.array([1, 2, 3], dtype=numpy.float32), _result="numpy").tolist())
