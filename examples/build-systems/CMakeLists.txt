cmake_minimum_required(VERSION 3.20)
project(kernels NONE)
find_program(CLANG clang REQUIRED)
find_program(LOWERDB lowerdb REQUIRED)

set(kernels brighten invert)
foreach(name IN LISTS kernels ITEMS common)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${name}.cl")
  add_custom_command(OUTPUT ${name}.bc DEPENDS "${source}" VERBATIM
    COMMAND "${CLANG}" --target=spirv64 -O2 -emit-llvm -c "${source}" -o ${name}.bc)
endforeach()

list(TRANSFORM kernels APPEND .bc OUTPUT_VARIABLE modules)
list(TRANSFORM kernels APPEND .spv OUTPUT_VARIABLE binaries)
add_custom_command(OUTPUT ${binaries} DEPENDS ${modules} common.bc "${LOWERDB}" VERBATIM
  COMMAND "${LOWERDB}" build ${modules} --link common.bc --target vulkan --out-dir .)
add_custom_target(kernels ALL DEPENDS ${binaries})
