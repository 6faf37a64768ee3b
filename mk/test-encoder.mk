# The JPEG encoders of both back ends are tried on the same drawn pictures.
$(BUILD)/tests/cpu_jpeg_encode: \
    $(call objects,$(wildcard tests/programs/gpu_jpeg/draw*.c) tests/programs/gpu_jpeg/reference.c)
