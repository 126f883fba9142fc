; A library to link in place of math.ll.
target triple = "nvptx64-nvidia-cuda"

define float @scale(float %x) {
  %third = fdiv fast float %x, 3.0
  ret float %third
}
