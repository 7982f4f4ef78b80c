/* drywave's C API: read AMD GPU code, and run its kernels on an emulated device. docs/api.md is the manual.
 *
 * No function prints, exits or aborts. Each that can fail returns a status, and leaves a message for
 * drywave_last_error. Any thread may call any function, so long as no other is destroying the same handle.
 *
 * Programs that were compiled with an older version of this header keep working. Each struct begins with its own
 * size, and only ever grows at the end; a member that is zero means the default. So start from `{sizeof(TYPE)}`.
 */
#ifndef DRYWAVE_H
#define DRYWAVE_H

/* NOLINTBEGIN: this is C, with C's names. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Rises when functions, members or constants are added. */
#define DRYWAVE_API_VERSION 1

typedef int32_t drywave_status;
enum {
  DRYWAVE_OK = 0,
  DRYWAVE_INVALID_INPUT = 1, /* A file, argument or launch is wrong. */
  DRYWAVE_UNSUPPORTED = 2,   /* It is valid, but drywave does not implement it. */
  DRYWAVE_KERNEL_FAULT = 3,  /* The kernel did what a GPU would not allow, or was stopped. */
  DRYWAVE_OUT_OF_MEMORY = 4,
  DRYWAVE_SYSTEM_ERROR = 5
};

/* Of the library that is loaded. */
uint32_t drywave_api_version(void);
const char* drywave_version(void);

/* Why this thread's last failing call failed. It lasts until the next one does. */
const char* drywave_last_error(void);

/* Files. What they give out lasts until they are closed. */

typedef struct drywave_file drywave_file;
typedef struct drywave_kernel drywave_kernel;

/* A code object, an offload bundle, or a host program or library that holds some. */
drywave_status drywave_file_open(const char* path, drywave_file** file);
/* The same, from a copy of these bytes. */
drywave_status drywave_file_open_memory(const void* bytes, size_t size, drywave_file** file);
void drywave_file_close(drywave_file* file);

/* The targets that it has code for, as in "gfx90a:xnack-", whether or not drywave knows them. */
drywave_status drywave_file_targets(drywave_file* file, const char* const** targets, size_t* count);

/* The kernels that a device of this target would load. NULL means gfx942 if there is code for it, else the first. */
drywave_status drywave_file_kernels(drywave_file* file, const char* target, drywave_kernel* const** kernels,
                                    size_t* count);
/* One of those, by its mangled or plain name. NULL means the only one. */
drywave_status drywave_file_find_kernel(drywave_file* file, const char* target, const char* name,
                                        drywave_kernel** kernel);

typedef struct drywave_kernel_info {
  size_t size;
  const char* name;      /* Mangled. */
  const char* signature; /* As in "scale(float*, int)". */
  const char* target;
  uint32_t wave_size;
  uint32_t vgprs, acc_vgprs, sgprs;
  uint32_t lds_bytes;
  uint32_t scratch_bytes; /* For one lane. */
  uint32_t max_block_threads;
  uint32_t parameter_count;
} drywave_kernel_info;

typedef struct drywave_parameter_info {
  size_t size;
  const char* name; /* Empty where the file keeps none, as for the type. */
  const char* type;
  const char* kind; /* The metadata's word: "global_buffer", "by_value", "dynamic_shared_pointer"... */
  uint32_t offset, bytes;
} drywave_parameter_info;

drywave_status drywave_kernel_get_info(drywave_kernel* kernel, drywave_kernel_info* info);
drywave_status drywave_kernel_get_parameter(drywave_kernel* kernel, size_t index, drywave_parameter_info* info);
/* A line for each instruction: its address in hexadecimal, a colon, a space and its text. */
drywave_status drywave_kernel_disassemble(drywave_kernel* kernel, const char** text);

/* Devices. */

typedef struct drywave_device drywave_device;

typedef struct drywave_device_options {
  size_t size;
  const char* target;     /* The default is "gfx942". */
  const char* engine;     /* "auto", "interp" or "jit". */
  const char* numerics;   /* How matrix products round: "fast" or "exact". */
  uint64_t threads;       /* The default is one a core. */
  uint64_t memory_bytes;  /* The default is what the real product has, or the host if that is less. */
  double timeout_seconds; /* For each launch. The default is no limit. */
} drywave_device_options;

/* `options` may be NULL. */
drywave_status drywave_device_create(const drywave_device_options* options, drywave_device** device);
/* Frees its memory too. */
void drywave_device_destroy(drywave_device* device);
/* Stops the launch that is running, if any, with a fault. It returns when that has happened. */
drywave_status drywave_device_cancel(drywave_device* device);

/* Zeroed memory, aligned to 256 bytes, that both the host and kernels reach through this pointer. */
drywave_status drywave_allocate(drywave_device* device, size_t bytes, void** pointer);
drywave_status drywave_free(drywave_device* device, void* pointer);

/* Lets kernels reach the caller's own memory, which must stay valid until it is unregistered. */
drywave_status drywave_register(drywave_device* device, void* pointer, size_t bytes);
drywave_status drywave_unregister(drywave_device* device, void* pointer);

/* A __device__ or __constant__ variable of the kernel's code object. It lasts until the file or the device goes. */
drywave_status drywave_find_variable(drywave_device* device, drywave_kernel* kernel, const char* name, void** pointer,
                                     size_t* bytes);

/* Launches. */

typedef struct drywave_result drywave_result;

/* Where an argument's value is, and its size. For OpenCL's local memory: NULL, and how much. This one never grows. */
typedef struct drywave_argument {
  const void* value;
  size_t bytes;
} drywave_argument;

enum {
  DRYWAVE_LAUNCH_COOPERATIVE = 1, /* All blocks are resident, and may synchronise. */
  DRYWAVE_LAUNCH_PACKED = 2       /* The one argument holds all of them, each at its offset. */
};

typedef struct drywave_launch_options {
  size_t size;
  uint32_t grid[3], block[3]; /* The grid counts blocks. Zero leaves out the second or third dimension. */
  const drywave_argument* arguments;
  size_t argument_count;
  uint32_t shared_bytes;
  uint32_t stack_bytes; /* For each lane, where the compiler could not tell. The default is 16384. */
  uint64_t flags;
} drywave_launch_options;

/* Runs the kernel to its end. One device's launches take turns, and a fault leaves it fit for the next.
 * Unless `result` is NULL, it gets a handle if the kernel ran, well or not, and otherwise NULL. */
drywave_status drywave_launch(drywave_device* device, drywave_kernel* kernel, const drywave_launch_options* options,
                              drywave_result** result);

enum {
  DRYWAVE_FAULT_NONE = 0,
  DRYWAVE_FAULT_READ = 1,
  DRYWAVE_FAULT_WRITE = 2,
  DRYWAVE_FAULT_JUMP = 3,
  DRYWAVE_FAULT_INSTRUCTION = 4, /* A trap, or an instruction that is invalid or not implemented. */
  DRYWAVE_FAULT_TIMEOUT = 5,
  DRYWAVE_FAULT_CANCELLED = 6
};

/* Its strings are never NULL, and last as long as the result. */
typedef struct drywave_fault {
  size_t size;
  const char* report; /* All that is known, in several lines. */
  const char* json;   /* The same as an object, or "null". */
  const char* instruction;
  const char* source_file; /* Empty without line tables. */
  uint64_t instruction_address;
  uint64_t address; /* Of a read or write. */
  uint32_t cause;
  uint32_t source_line;
  uint32_t block[3], thread[3];
  uint32_t has_thread; /* Whether one thread is to blame. */
  uint32_t wave;
} drywave_fault;

drywave_status drywave_result_get_fault(const drywave_result* result, drywave_fault* fault);
/* What the kernel printed. */
drywave_status drywave_result_get_output(const drywave_result* result, const char** text);
void drywave_result_destroy(drywave_result* result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
