; A library. kernel.ll reaches only the first of its functions.
target triple = "nvptx64-nvidia-cuda"

define float @scale(float %x) {
  %third = fdiv float %x, 3.0
  ret float %third
}

define float @square(float %x) {
  %square = fmul float %x, %x
  ret float %square
}
