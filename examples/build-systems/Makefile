CLANG ?= clang
LOWERDB ?= lowerdb
KERNELS := brighten invert
MODULES := $(KERNELS:%=build/%.bc)
BINARIES := $(KERNELS:%=build/%.spv)

.PHONY: all
all: $(BINARIES)

# `&:` says that one run makes them all. It needs GNU Make 4.3.
$(BINARIES) &: $(MODULES) build/common.bc
	$(LOWERDB) build $(MODULES) --link build/common.bc --target vulkan --out-dir build

build/%.bc: %.cl
	@mkdir -p build
	$(CLANG) --target=spirv64 -O2 -emit-llvm -c $< -o $@
