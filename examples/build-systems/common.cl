// A library that both kernels call.
float saturated(float value) { return clamp(value, 0.0f, 1.0f); }
