/* sort-cl: sorting and selection on any OpenCL device. This header is the C API's reference.
 *
 * Errors.  A function that returns scl_status sets its outputs only on success. On failure,
 * scl_last_error names the argument and the cause. SCL_ERR_TYPE is for an unsuitable or mismatched
 * dtype, SCL_ERR_SHAPE for mismatched, negative or overflowing dims, and SCL_ERR_ARGUMENT for any
 * other bad argument, a released handle and a flag that the function does not take among them.
 *
 * Arrays  have 1 to SCL_MAX_DIMS dims, and dim 0 is the fastest. A dim may be 0. Any operand may
 * be a view. All arrays of one call belong to one context.
 *
 * Outputs  are new dense arrays that the caller releases. Where there are several, a NULL pointer
 * means "not wanted", and at least one must be wanted. With SCL_INTO each pointer already holds an
 * array of the right shape and type, which is written. Such an array may be exactly the elements
 * of the input that it replaces. One that shares elements with an operand in any other way, or
 * repeats an element, is refused.
 *
 * Calls  on a context take effect in call order and may return before their work ends. Functions
 * marked "Waits" return after it, and report any fault that the device has met since the last such
 * call. Any thread may call any function.
 *
 * Order.  -0 equals +0. All NaNs are equal, and above +inf. Equal keys stay in input order in both
 * directions, and outputs keep the input's bits, so every device gives the same result.
 */
#ifndef SORTCL_SORTCL_H
#define SORTCL_SORTCL_H

#include <stddef.h>
#include <stdint.h>

#define SCL_VERSION_MAJOR 0
#define SCL_VERSION_MINOR 1
#define SCL_VERSION_PATCH 0
#define SCL_VERSION (SCL_VERSION_MAJOR * 10000 + SCL_VERSION_MINOR * 100 + SCL_VERSION_PATCH)

#if defined(__GNUC__)
#define SCL_API __attribute__((visibility("default")))
#else
#define SCL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Types. Later versions may add values. Each *_MAX_ENUM keeps its enum 32 bits wide. ---- */

/* A device with its queue, memory pool and compiled kernels. NULL is the default context, which is
 * made on first use, on the default device, and lasts as long as the process. */
typedef struct scl_context_s* scl_context;
typedef struct scl_array_s* scl_array;

typedef enum {
  SCL_SUCCESS = 0,
  SCL_ERR_NO_MEMORY = 101, /* the inputs are whole and the context stays usable */
  SCL_ERR_DEVICE = 102,
  SCL_ERR_ARGUMENT = 202,
  SCL_ERR_SHAPE = 203,
  SCL_ERR_TYPE = 204,
  SCL_ERR_NOT_SUPPORTED = 301,
  SCL_ERR_CANCELLED = 601,     /* by a progress function */
  SCL_ERR_COMMUNICATION = 602, /* an MPI call failed */
  SCL_ERR_INTERNAL = 998,
  SCL_STATUS_MAX_ENUM = 0x7FFFFFFF
} scl_status;

/* Every type but the complex ones is a key, on every device. */
typedef enum {
  SCL_F32 = 0,
  SCL_C32 = 1, /* two f32 */
  SCL_F64 = 2,
  SCL_C64 = 3, /* two f64 */
  SCL_B8 = 4,  /* one byte holding 0 or 1; it is ordered as u8 */
  SCL_S32 = 5,
  SCL_U32 = 6,
  SCL_U8 = 7,
  SCL_S64 = 8,
  SCL_U64 = 9,
  SCL_S16 = 10,
  SCL_U16 = 11,
  SCL_F16 = 12,
  SCL_S8 = 13,
  SCL_BF16 = 32,
  SCL_DTYPE_MAX_ENUM = 0x7FFFFFFF
} scl_dtype;

typedef enum { SCL_ASCENDING = 1, SCL_DESCENDING = 2, SCL_ORDER_MAX_ENUM = 0x7FFFFFFF } scl_order;

typedef uint32_t scl_flags;
#define SCL_INDEX_64 0x01u /* new index arrays are s64, not u32 */
#define SCL_INTO 0x02u     /* outputs already hold handles: write into them */
#define SCL_UNSTABLE 0x04u /* equal keys may come in any order */
#define SCL_UNSORTED 0x08u /* top-k may return its k winners in any order */
#define SCL_NAN_LAST 0x10u /* NaNs go last in descending order too */
#define SCL_SKIP_NAN 0x20u /* reductions and quantiles leave NaNs out */
#define SCL_TRUSTED 0x40u  /* skip checking offsets and indices, and the wait that it costs */

#define SCL_ALL_DIMS (-1)
#define SCL_MAX_DIMS 8

/* ---- The library ---- */

/* The SCL_VERSION of the library that is loaded. */
SCL_API uint32_t scl_version(void);

/* The message of this thread's latest failure, or "". Valid until this thread's next failure. */
SCL_API const char* scl_last_error(void);

/* For libraries built on this one: makes "function: cause" this thread's message, and returns
 * `status`. */
SCL_API scl_status scl_set_error(scl_status status, const char* function, const char* cause);

/* ---- Devices ----
 *
 * Devices are numbered from 0: those of every OpenCL platform, then the host, which needs no
 * OpenCL and is always there. The list is fixed for the life of the process. */

typedef enum {
  SCL_DEVICE_GPU = 0,
  SCL_DEVICE_CPU = 1, /* a CPU behind an OpenCL runtime */
  SCL_DEVICE_ACCELERATOR = 2,
  SCL_DEVICE_HOST = 3,
  SCL_DEVICE_KIND_MAX_ENUM = 0x7FFFFFFF
} scl_device_kind;

typedef enum {
  SCL_DEVICE_NAME = 0,
  SCL_DEVICE_VENDOR = 1,
  SCL_DEVICE_PLATFORM = 2,
  SCL_DEVICE_DRIVER = 3,
  SCL_DEVICE_TEXT_MAX_ENUM = 0x7FFFFFFF
} scl_device_text_field;

typedef enum {
  SCL_DEVICE_KIND = 0, /* an scl_device_kind */
  SCL_DEVICE_COMPUTE_UNITS = 1,
  SCL_DEVICE_MEMORY_BYTES = 2,
  SCL_DEVICE_LARGEST_ARRAY_BYTES = 3,
  SCL_DEVICE_NUMBER_MAX_ENUM = 0x7FFFFFFF
} scl_device_number_field;

SCL_API scl_status scl_device_count(int* count);

/* The text lasts as long as the process. */
SCL_API scl_status scl_device_text(const char** text, int device, scl_device_text_field field);

SCL_API scl_status scl_device_number(int64_t* number, int device, scl_device_number_field field);

/* Finds a device by its index in decimal, by "gpu", "cpu" or "host", or by part of its name, vendor
 * or platform, in any case. Of several matches it takes the strongest. "cpu" falls back to the
 * host. NULL or "" asks for the default: what SORTCL_DEVICE selects, else the strongest GPU, else
 * an OpenCL CPU device, else the host. No match is SCL_ERR_ARGUMENT. */
SCL_API scl_status scl_device_find(int* device, const char* selector);

/* ---- Contexts ---- */

#define SCL_DEFAULT_DEVICE (-1)

/* Makes a context with one reference, on a device index or SCL_DEFAULT_DEVICE. */
SCL_API scl_status scl_context_create(scl_context* out, int device);

/* Retaining or releasing NULL does nothing. Arrays keep their context alive after its release. */
SCL_API scl_status scl_context_retain(scl_context context);
SCL_API scl_status scl_context_release(scl_context context);

SCL_API scl_status scl_context_device(int* device, scl_context context);

/* Waits for all of the context's work. */
SCL_API scl_status scl_context_sync(scl_context context);

/* Arrays and scratch come from a pool, which keeps released memory for reuse. */
typedef enum {
  SCL_MEMORY_IN_USE = 0, /* held by arrays and running calls */
  SCL_MEMORY_CACHED = 1, /* kept for reuse */
  SCL_MEMORY_PEAK = 2,   /* the most in use at once since the context was made or last trimmed */
  SCL_MEMORY_LIMIT = 3,
  SCL_MEMORY_ALLOCATIONS = 4, /* a count, not bytes: how often the pool has asked the device */
  SCL_MEMORY_COUNTER_MAX_ENUM = 0x7FFFFFFF
} scl_memory_counter;

#define SCL_NO_MEMORY_LIMIT UINT64_MAX

SCL_API scl_status scl_context_memory(uint64_t* value, scl_context context,
                                      scl_memory_counter counter);

/* Caps the bytes in use and cached together. A call that needs more gets SCL_ERR_NO_MEMORY. Arrays
 * that already exist stay, even above the cap. A context starts with SCL_NO_MEMORY_LIMIT. */
SCL_API scl_status scl_context_set_memory_limit(scl_context context, uint64_t bytes);

/* Gives cached memory back to the device and restarts the peak. Waits. */
SCL_API scl_status scl_context_trim(scl_context context);

/* Has `log` called with a line for each path that a call takes, each kernel that it compiles and
 * each that it runs, with times. The lines are for people, and their wording may change. `log`
 * runs on the calling thread just before the call returns, and may call the library. While a log
 * is set, every call waits. NULL turns it off. */
typedef void (*scl_log_function)(const char* line, void* user);
SCL_API scl_status scl_context_set_log(scl_context context, scl_log_function log, void* user);

/* ---- Arrays ---- */

/* Makes a dense array with one reference. `data` is dense and column-major, and is the caller's
 * again when the call returns. NULL leaves the array uninitialised. */
SCL_API scl_status scl_array_create(scl_array* out, scl_context context, const void* data,
                                    int ndims, const int64_t* dims, scl_dtype type);

/* Makes a 1-D array of the caller's memory, to which a view can give a shape. `data` is aligned to
 * its type, or for a complex one to its parts, and `bytes` is a whole number of elements.
 *
 * A call has finished with wrapped memory when it returns: it read what was there, and its results
 * are there. So between calls the caller uses the memory freely, with nothing to map or sync. The
 * host engine works on it directly. With kernels, each call uploads what it reads and downloads
 * what it writes. Only outputs are written, so an input may be read-only memory.
 *
 * `done`, unless NULL, is called with `user` once the array and all its views are released, and
 * may call the library. It is not called if this function fails. */
SCL_API scl_status scl_array_wrap_host(scl_array* out, scl_context context, void* data,
                                       size_t bytes, scl_dtype type, void (*done)(void*),
                                       void* user);

/* Makes an array that shares `base`'s storage and keeps it alive. `offset` and `strides` count
 * storage elements from the first element of `base`. Strides may be negative or 0; NULL means dense
 * strides. A view that reaches outside the storage is SCL_ERR_ARGUMENT. */
SCL_API scl_status scl_array_view(scl_array* out, scl_array base, int64_t offset, int ndims,
                                  const int64_t* dims, const int64_t* strides);

/* Copy an array to or from dense column-major data. `bytes` is exactly the array's size. A view
 * that repeats an element cannot be written. Reading waits; after writing, `data` is the caller's
 * again. */
SCL_API scl_status scl_array_read(void* data, size_t bytes, scl_array array);
SCL_API scl_status scl_array_write(scl_array array, const void* data, size_t bytes);

SCL_API scl_status scl_array_ndims(int* ndims, scl_array array);

/* These write one value for each of the array's dims. Strides count elements. */
SCL_API scl_status scl_array_dims(int64_t* dims, scl_array array);
SCL_API scl_status scl_array_strides(int64_t* strides, scl_array array);

SCL_API scl_status scl_array_dtype(scl_dtype* type, scl_array array);

/* A new handle of the array's context, which the caller releases. */
SCL_API scl_status scl_array_context(scl_context* out, scl_array array);

/* Releasing NULL does nothing. An array may be released while work on it is pending. */
SCL_API scl_status scl_array_retain(scl_array array);
SCL_API scl_status scl_array_release(scl_array array);

/* ---- Sorting ----
 *
 * Each line along `dim` is sorted on its own. All three take SCL_INTO, SCL_UNSTABLE and
 * SCL_NAN_LAST. */

SCL_API scl_status scl_sort(scl_array* out, scl_array in, int dim, scl_order order,
                            scl_flags flags);

/* `indices` gets the position along `dim` that each of `values` came from. It is u32, or s64 with
 * SCL_INDEX_64; with SCL_INTO it may be s32, u32, s64 or u64, and its own type counts. A line too
 * long for the type is SCL_ERR_TYPE. */
SCL_API scl_status scl_sort_index(scl_array* values, scl_array* indices, scl_array in, int dim,
                                  scl_order order, scl_flags flags);

/* Moves each of `values`, which has the shape of `keys` and any type, with its key. */
SCL_API scl_status scl_sort_by_key(scl_array* keys_out, scl_array* values_out, scl_array keys,
                                   scl_array values, int dim, scl_order order, scl_flags flags);

/* ---- Selection ----
 *
 * These give parts of what a sort would, and mostly read the data once. */

/* The first k of each sorted line, with their indices as in scl_sort_index. So SCL_DESCENDING gives
 * the k largest. k above the line's length is clamped, 0 gives empty arrays, and a negative k is
 * refused. Takes SCL_INTO, SCL_INDEX_64, SCL_NAN_LAST, SCL_UNSTABLE and SCL_UNSORTED. */
SCL_API scl_status scl_topk(scl_array* values, scl_array* indices, scl_array in, int64_t k, int dim,
                            scl_order order, scl_flags flags);

/* The element at position k, counted from 0, of each sorted line, with its index. `dim` stays, with
 * length 1. SCL_ALL_DIMS takes the array as one line in column-major order, and makes every dim 1.
 * k must lie within the line. Takes SCL_INTO, SCL_INDEX_64, SCL_NAN_LAST, SCL_UNSTABLE and
 * SCL_SKIP_NAN, with which k counts only numbers, and a k beyond them gives one of the NaNs. */
SCL_API scl_status scl_kth(scl_array* values, scl_array* indices, scl_array in, int64_t k, int dim,
                           scl_order order, scl_flags flags);

/* As in NumPy. The quantile q of n elements lies at position q * (n - 1) of their ascending sort,
 * and the method says what to give where that is between two. */
typedef enum {
  SCL_QUANTILE_LINEAR = 0,
  SCL_QUANTILE_LOWER = 1,
  SCL_QUANTILE_HIGHER = 2,
  SCL_QUANTILE_NEAREST = 3, /* a tie goes to the even position */
  SCL_QUANTILE_MIDPOINT = 4,
  SCL_QUANTILE_METHOD_MAX_ENUM = 0x7FFFFFFF
} scl_quantile_method;

/* `count` quantiles of each line, each from 0 to 1, in any order, in host memory. In `out`, `dim`
 * has length `count`. With SCL_ALL_DIMS, dim 0 has that length and the others 1.
 *
 * Lower, higher and nearest give an element, in the input's type. Linear and midpoint work in f64,
 * and give f32 for f32, f16 and bf16, and f64 for every other type. A line with a NaN gives NaN.
 * With SCL_SKIP_NAN, NaNs are left out, and only a line of nothing else gives NaN. Lines of length
 * 0 are refused. Also takes SCL_INTO. Waits on a device without f64. */
SCL_API scl_status scl_quantile(scl_array* out, scl_array in, const double* quantiles,
                                int64_t count, scl_quantile_method method, int dim,
                                scl_flags flags);

/* scl_quantile of 0.5 with SCL_QUANTILE_LINEAR. */
SCL_API scl_status scl_median(scl_array* out, scl_array in, int dim, scl_flags flags);

/* ---- Data larger than the device ----
 *
 * These work on `count` dense elements in host memory, which may be a mapped file. They pass them
 * through the device in pieces that fit its largest array and the context's memory limit, and give
 * the bits that the same call on one array would. An output shares no byte with another operand,
 * except in place, where every output is exactly its input. They take SCL_NAN_LAST and
 * SCL_UNSTABLE. They wait, but let other threads' calls run between pieces.
 *
 * A call that fails or is cancelled loses no element. In place, they are left in some order, each
 * value still with its key. Otherwise the inputs are unchanged and the outputs unspecified. */

/* Runs on the calling thread between pieces, and may call the library. `done` never falls, and goes
 * from 0 to 1. Any result but 0 ends the call with SCL_ERR_CANCELLED, unless `done` is 1. A call's
 * `progress` may be NULL. */
typedef int (*scl_progress_function)(double done, void* user);

SCL_API scl_status scl_large_sort(void* out, scl_context context, const void* in, int64_t count,
                                  scl_dtype type, scl_order order, scl_flags flags,
                                  scl_progress_function progress, void* user);

/* Both outputs are required. */
SCL_API scl_status scl_large_sort_by_key(void* keys_out, void* values_out, scl_context context,
                                         const void* keys, const void* values, int64_t count,
                                         scl_dtype key_type, scl_dtype value_type, scl_order order,
                                         scl_flags flags, scl_progress_function progress,
                                         void* user);

/* Each output has room for k elements, or for `count` if that is less. One of them may be NULL. It
 * is never in place. Also takes SCL_UNSORTED, and SCL_INDEX_64, which it implies. */
SCL_API scl_status scl_large_topk(void* values, int64_t* indices, scl_context context,
                                  const void* in, int64_t count, scl_dtype type, int64_t k,
                                  scl_order order, scl_flags flags, scl_progress_function progress,
                                  void* user);

#ifdef __cplusplus
}
#endif

#endif /* SORTCL_SORTCL_H */
