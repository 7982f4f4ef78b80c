# A Windows library that holds a fatbin where nvcc would put it, and nothing else.
        .section .nv_fatb, "dr"
        .p2align 3
        .incbin "upscale.fatbin"
