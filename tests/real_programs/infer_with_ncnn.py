"""Runs a small network with ncnn on the first Vulkan device."""

import ncnn
import numpy

LAYERS: str = """7767517
5 5
Input input 0 1 input
Convolution convolution 1 1 input features 0=8 1=3 4=1 5=0 6=288
ReLU relu 1 1 features positive
Pooling pooling 1 1 positive pooled 0=1 4=1
Softmax softmax 1 1 pooled output
"""

random = numpy.random.default_rng(1)
# The leading zero says that the weights are 32-bit floats.
numpy.concatenate([[0], random.normal(size=288) / 6]).astype(numpy.float32).tofile("weights.bin")
picture = random.normal(size=(4, 16, 16)).astype(numpy.float32)

with ncnn.Net() as net:
    net.opt.use_vulkan_compute = True
    net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
    net.set_vulkan_device(0)
    net.load_param_mem(LAYERS)
    net.load_model("weights.bin")
    with net.create_extractor() as extractor:
        extractor.input("input", ncnn.Mat(picture).clone())
        print(numpy.array(extractor.extract("output")[1]).tolist())
