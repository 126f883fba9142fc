// Runs kernels on the first OpenCL device, in a process of its own so that a crash in the runtime ends no test run.
//
//   host PROGRAM OPTIONS GLOBAL LOCAL KERNEL...
//
// PROGRAM is SPIR-V if its name ends in `.spv`, and else OpenCL C. Each kernel's first argument is a buffer that starts
// with the bytes of the file `memory`, and ends in a file with the kernel's name. A kernel may have more arguments,
// which letters after a colon describe:
//
//   l  1 KiB of local memory           v  the first 48 bytes, by value      s  a sampler
//   i  the next 32-bit word, by value  f  a square image of floats          u  a square image of unsigned bytes
//   w  the same to write to, whose texels then replace the start of the buffer

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 8, LOCAL_BYTES = 1024, VALUE_BYTES = 48 };

typedef struct {
  char *bytes;
  size_t size;
} File;

static cl_context context;
static cl_command_queue queue;

static void check(cl_int status, const char *what) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "%s failed with %d\n", what, status);
    exit(1);
  }
}

static File read_file(const char *name) {
  FILE *file = fopen(name, "rb");
  check(file == NULL || fseek(file, 0, SEEK_END) != 0, name);
  size_t size = (size_t)ftell(file);
  char *bytes = calloc(size + 1, 1);
  check(bytes == NULL || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, 1, size, file) != size || fclose(file), name);
  return (File){bytes, size};
}

static cl_program build(cl_device_id device, const char *name, const char *options) {
  File code = read_file(name);
  const char *source = code.bytes;
  cl_int status;
  cl_program program = strstr(name, ".spv") ? clCreateProgramWithIL(context, code.bytes, code.size, &status)
                                            : clCreateProgramWithSource(context, 1, &source, NULL, &status);
  free(code.bytes);
  check(status, "reading the program");
  status = clBuildProgram(program, 1, &device, options, NULL, NULL);
  if (status != CL_SUCCESS) {
    static char log[1 << 16];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fputs(log, stderr);
  }
  check(status, "building");
  return program;
}

static cl_mem image(char letter, File memory) {
  cl_image_format format = {CL_RGBA, letter == 'f' ? CL_FLOAT : CL_UNSIGNED_INT8};
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
  cl_int status;
  cl_mem made = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, memory.bytes, &status);
  check(status, "making an image");
  return made;
}

// Gives the image that the kernel writes to, if there is one.
static cl_mem set_arguments(cl_kernel kernel, const char *letters, File memory) {
  cl_mem written = NULL;
  const char *word = memory.bytes;
  for (cl_uint index = 1; *letters; index++, letters++) {
    cl_int status;
    if (*letters == 'l') {
      status = clSetKernelArg(kernel, index, LOCAL_BYTES, NULL);
    } else if (*letters == 'v') {
      status = clSetKernelArg(kernel, index, VALUE_BYTES, memory.bytes);
    } else if (*letters == 'i') {
      status = clSetKernelArg(kernel, index, sizeof(cl_int), word);
      word += sizeof(cl_int);
    } else if (*letters == 's') {
      cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, 0};
      cl_sampler sampler = clCreateSamplerWithProperties(context, properties, NULL);
      status = clSetKernelArg(kernel, index, sizeof(cl_sampler), &sampler);
    } else {
      cl_mem made = image(*letters, memory);
      written = *letters == 'w' ? made : written;
      status = clSetKernelArg(kernel, index, sizeof(cl_mem), &made);
    }
    check(status, "setting an argument");
  }
  return written;
}

static void run(cl_program program, char *name, size_t global, size_t local) {
  char *colon = strchr(name, ':');
  if (colon) {
    *colon = '\0';
  }
  File memory = read_file("memory");
  cl_int status;
  cl_kernel kernel = clCreateKernel(program, name, &status);
  check(status, name);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, memory.size, memory.bytes, NULL);
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "setting the buffer");
  cl_mem written = set_arguments(kernel, colon ? colon + 1 : "", memory);
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL), "launching");
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, memory.size, memory.bytes, 0, NULL, NULL), "reading");
  if (written) {
    size_t origin[] = {0, 0, 0}, region[] = {SIDE, SIDE, 1};
    check(clEnqueueReadImage(queue, written, CL_TRUE, origin, region, 0, 0, memory.bytes, 0, NULL, NULL), "reading");
  }
  FILE *output = fopen(name, "wb");
  check(output == NULL || fwrite(memory.bytes, 1, memory.size, output) != memory.size || fclose(output), name);
  free(memory.bytes);
}

int main(int count, char **arguments) {
  cl_platform_id platform;
  cl_device_id device;
  check(count < 6, "reading the arguments");
  check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = build(device, arguments[1], arguments[2]);
  for (int index = 5; index < count; index++) {
    run(program, arguments[index], strtoul(arguments[3], NULL, 10), strtoul(arguments[4], NULL, 10));
  }
  return 0;
}
