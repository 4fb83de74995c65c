/* sort-cl: sorting, selection, search and reduction on any OpenCL device. This header is the C
 * API's reference.
 *
 * Errors.  A function that returns scl_status sets its outputs only on success. On failure,
 * scl_last_error names the argument and the cause. SCL_ERR_TYPE is for an unsuitable or mismatched
 * dtype, SCL_ERR_SHAPE for mismatched, negative or overflowing dims, and SCL_ERR_ARGUMENT for any
 * other bad argument, a released handle and a flag that the function does not take among them.
 * A call that fails leaves its inputs unchanged, and SCL_INTO outputs unspecified. The exception is
 * a fault after work in place has begun: that is SCL_ERR_DEVICE, and the message says so.
 *
 * Arrays  have 1 to SCL_MAX_DIMS dims, and dim 0 is the fastest. A dim may be 0. Any operand may
 * be a view. All arrays of one call belong to one context. A 1-D operand may have trailing dims of
 * 1. Indices and offsets that the caller gives are s32, u32, s64 or u64.
 *
 * Outputs  are new dense arrays that the caller releases. Where there are several, a NULL pointer
 * means "not wanted", and at least one must be wanted. With SCL_INTO each pointer already holds an
 * array of the right shape and type, which is written. Such an array may be exactly the elements
 * of the input that it replaces. One that shares elements with an operand in any other way, or
 * repeats an element, is refused. New index and count arrays are u32, or s64 with SCL_INDEX_64.
 * With SCL_INTO they may be s32, u32, s64 or u64. A type too narrow for the job is SCL_ERR_TYPE.
 *
 * Calls  on a context take effect in call order and may return before their work ends. Functions
 * marked "Waits" return after it, and report any fault that the device has met since the last such
 * call. Any thread may call any function.
 *
 * Order.  -0 equals +0. All NaNs are equal, and above +inf. All true b8 are equal, and count as 1.
 * Equal keys stay in input order in both directions, and outputs keep the input's bits, so every
 * device gives the same result.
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
  SCL_ERR_CANCELLED = 601,     /* by a progress function or a cancel flag */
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
  SCL_B8 = 4,  /* one byte, which is true unless it is 0 */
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
#define SCL_INDEX_64 0x01u     /* new index and count arrays are s64, not u32 */
#define SCL_INTO 0x02u         /* outputs already hold handles: write into them */
#define SCL_UNSTABLE 0x04u     /* equal keys may come in any order */
#define SCL_UNSORTED 0x08u     /* top-k may return its k winners in any order; see scl_key_bounds */
#define SCL_NAN_LAST 0x10u     /* NaNs go last in descending order too */
#define SCL_SKIP_NAN 0x20u     /* reductions and quantiles leave NaNs out */
#define SCL_TRUSTED 0x40u      /* skip checking offsets and indices, and the wait that it costs */
#define SCL_COALESCE 0x80u     /* a sparse matrix's duplicate entries are summed */
#define SCL_NAN_FIRST 0x100u   /* NaNs go first in ascending order too */
#define SCL_NULLS_FIRST 0x200u /* keys that are not valid go first, not last */
#define SCL_SLICES 0x400u      /* each index of a gather picks a whole slice */
#define SCL_PER_LINE 0x800u    /* each index of a gather picks from its own line */
#define SCL_WRAP 0x1000u       /* an index is taken modulo the line's length */
#define SCL_CLIP 0x2000u       /* an index outside the line stands for its nearer end */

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

/* Has this thread's later operations watch `flag`, or with NULL none. Once another thread or a
 * signal handler makes it anything but 0, they end early with SCL_ERR_CANCELLED. The host engine
 * looks between its tasks, and scl_knn between its tiles. Other kernels that are queued run to
 * their end. Work in place and the scl_large functions do not watch it. */
SCL_API void scl_set_cancel_flag(const volatile int* flag);

/* The same, in place of any such flag, but more calls end early:
 * - A sort in place on the host engine, scl_coo_sort included. Every element is then still there,
 *   with each value beside its key and equal keys in their order, so the call can be made again.
 *   If one of two outputs is in place, a long sort works on a copy where there is room for one.
 * - A wait for kernels, in an operation, scl_context_sync or a copy to or from the host. The
 *   kernels run on, and later calls follow them. Work in place on wrapped host memory is dropped.
 */
SCL_API void scl_set_interrupt_flag(const volatile int* flag);

/* The most threads on which any later call works on a CPU, the caller's among them, for the whole
 * process. It is never more than the process has cores. A `count` of 0 brings back the default:
 * SORTCL_NUM_THREADS, else OMP_NUM_THREADS, else every core. Results do not depend on it. The
 * threads on which an OpenCL runtime runs kernels are its own. */
SCL_API scl_status scl_set_num_threads(int count);
SCL_API scl_status scl_get_num_threads(int* count);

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

/* A line for each device that a driver knows of but the list leaves out, and for each driver that
 * failed, with the reason; or "". The text is for people, and lasts as long as the process. */
SCL_API scl_status scl_device_problems(const char** text);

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

/* Compiles the kernels with which sorts, sorts with indices and top-k handle dense lines of `type`,
 * at every size, so that no such call has to. They go to the disk cache too, for later processes.
 * It takes SCL_INDEX_64, for calls with 64-bit indices, and needs no memory for data. Waits. */
SCL_API scl_status scl_context_precompile(scl_context context, scl_dtype type, scl_flags flags);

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

/* The same elements as `base`. No call writes through this array or its views. */
SCL_API scl_status scl_array_read_only_view(scl_array* out, scl_array base);
SCL_API scl_status scl_array_is_read_only(int* read_only, scl_array array);

/* Where the first element is, for an array of wrapped host memory or on the host device. Any other
 * gives SCL_ERR_NOT_SUPPORTED. The pointer is valid while the array lives, and NULL where there are
 * no elements. */
SCL_API scl_status scl_array_to_host(void** data, scl_array array);

/* Copies the elements of `in`, on its device. Takes SCL_INTO. */
SCL_API scl_status scl_copy(scl_array* out, scl_array in, scl_flags flags);

/* The same, converted to `type`. Floats are rounded once, to the nearest and on a tie to the even.
 * For an integer type a number loses its fraction and then wraps, and NaNs and infinities give 0. A
 * b8 is 1 for anything but a zero. Other real types drop an imaginary part. Takes SCL_INTO. */
SCL_API scl_status scl_cast(scl_array* out, scl_array in, scl_dtype type, scl_flags flags);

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

/* `indices` gets the position along `dim` that each of `values` came from. Also takes
 * SCL_INDEX_64. */
SCL_API scl_status scl_sort_index(scl_array* values, scl_array* indices, scl_array in, int dim,
                                  scl_order order, scl_flags flags);

/* Moves each of `values`, which has the shape of `keys` and any type, with its key. */
SCL_API scl_status scl_sort_by_key(scl_array* keys_out, scl_array* values_out, scl_array keys,
                                   scl_array values, int dim, scl_order order, scl_flags flags);

/* What a caller may know about a sort. Set `size` to sizeof(scl_sort_options), and all members that
 * are not wanted to 0. Later versions may add members at the end. */
typedef struct {
  size_t size;
  /* Integer keys are ordered by their bits from low_bit up to high_bit - 1, where a sign bit counts
   * as inverted. The outputs keep all the bits. If both are 0, every bit counts. */
  int low_bit, high_bit;
  /* One index, which is cut to the range from 0 to the length of 1-D keys. Only that many are
   * sorted, and the outputs beyond them are not written. It is read on the device, with no wait. */
  scl_array count;
} scl_sort_options;

/* Any of the three above, with `options`, which may be NULL. If `values` is NULL, `values_out` gets
 * the indices, and may be NULL too. Also takes SCL_INDEX_64. */
SCL_API scl_status scl_sort_with(scl_array* keys_out, scl_array* values_out, scl_array keys,
                                 scl_array values, int dim, scl_order order,
                                 const scl_sort_options* options, scl_flags flags);

/* Sorts each segment of 1-D keys on its own. `offsets` holds one more than there are segments, and
 * segment s is from offsets[s] up to offsets[s + 1]. They never decrease, and lie from 0 to the
 * number of keys; the error names the first that does not. Elements outside every segment are
 * copied unchanged. `values` may be NULL, and then so is `values_out`. Takes SCL_INTO,
 * SCL_UNSTABLE, SCL_NAN_LAST and SCL_TRUSTED. Waits, unless SCL_TRUSTED and there are well below
 * 2^32 keys.
 *
 * Here and below, with SCL_TRUSTED wrong offsets or indices give unspecified values, but never an
 * access out of bounds. */
SCL_API scl_status scl_sort_segments(scl_array* keys_out, scl_array* values_out, scl_array keys,
                                     scl_array values, scl_array offsets, scl_order order,
                                     scl_flags flags);

/* One key of scl_lexsort. `valid` is NULL, or b8 in the shape of `keys`. Where it is 0 the key is a
 * null. Nulls are equal, and go last in either order. `flags` takes SCL_NAN_FIRST or SCL_NAN_LAST,
 * and SCL_NULLS_FIRST. */
typedef struct {
  scl_array keys;
  scl_array valid;
  scl_order order;
  scl_flags flags;
} scl_sort_column;

/* The positions along `dim` that sort by columns[0], then where that ties by columns[1], and so on.
 * There is at least one column, and all have one shape. Takes SCL_INTO, SCL_INDEX_64 and
 * SCL_UNSTABLE. */
SCL_API scl_status scl_lexsort(scl_array* indices, const scl_sort_column* columns, int count,
                               int dim, scl_flags flags);

/* As in SciPy's rankdata. The method says what rank equal keys get. */
typedef enum {
  SCL_RANK_AVERAGE = 0, /* the mean of their places */
  SCL_RANK_MIN = 1,     /* the first of their places */
  SCL_RANK_MAX = 2,     /* the last */
  SCL_RANK_DENSE = 3,   /* one more than there are distinct keys before them */
  SCL_RANK_ORDINAL = 4, /* each its own place, in input order */
  SCL_RANK_METHOD_MAX_ENUM = 0x7FFFFFFF
} scl_rank_method;

/* Each element's place in its sorted line, counted from 1, in the shape of `in`. SCL_ALL_DIMS takes
 * the array as one line in column-major order. Average ranks are f64, and the others have the type
 * of a count. Takes SCL_INTO, SCL_INDEX_64 and SCL_NAN_LAST. Waits.
 */
SCL_API scl_status scl_rank(scl_array* ranks, scl_array in, scl_rank_method method, int dim,
                            scl_order order, scl_flags flags);

/* With SCL_SLICES, `indices` is 1-D, and each picks a whole slice of `in` along `dim`. With
 * SCL_PER_LINE they have the dims of `in`, except along `dim`, and each picks from its own line, as
 * in NumPy's take_along_axis; there, a dim of 1 in either is broadcast. With neither flag, 1-D
 * indices pick slices unless they have an element for each line, as [4, 1] has along dim 1 of
 * [4, 9].
 *
 * `in` has any type, and `out` cannot be `in`. The error names the first index that is negative or
 * beyond the line. Also takes SCL_INTO, and one of SCL_TRUSTED, SCL_WRAP and SCL_CLIP.
 * Waits, unless SCL_TRUSTED or one of the other two. */
SCL_API scl_status scl_gather(scl_array* out, scl_array in, scl_array indices, int dim,
                              scl_flags flags);

/* ---- Compaction ----
 *
 * `condition` has any type but a complex one, and chooses the places where it is not zero. */

/* The chosen column-major positions, in 1-D. Takes SCL_INDEX_64. Waits. */
SCL_API scl_status scl_flatnonzero(scl_array* positions, scl_array condition, scl_flags flags);

/* The chosen slices of `in` along `dim`, in their order. `condition` is 1-D, with an element for
 * each slice. SCL_ALL_DIMS takes `in` as one line in column-major order. Takes no flags. Waits. */
SCL_API scl_status scl_compress(scl_array* out, scl_array condition, scl_array in, int dim,
                                scl_flags flags);

/* The same along the last dim, but it never waits. It writes as many slices as fit at the front of
 * the caller's `out`, and leaves the rest of that as it is. `out` has the type of `in` and its dims
 * but for the last. If `in` is NULL, `out` is 1-D indices and gets the positions. `count` gets one
 * count, of all the chosen places. Takes SCL_INTO and SCL_INDEX_64, which are for that. A failure
 * leaves `out` unspecified, as it does an SCL_INTO output. */
SCL_API scl_status scl_compress_into(scl_array* count, scl_array out, scl_array condition,
                                     scl_array in, scl_flags flags);

/* ---- Comparison ---- */

typedef enum {
  SCL_LESS = 0,
  SCL_LESS_EQUAL = 1,
  SCL_EQUAL = 2,
  SCL_NOT_EQUAL = 3,
  SCL_GREATER_EQUAL = 4,
  SCL_GREATER = 5,
  SCL_COMPARISON_MAX_ENUM = 0x7FFFFFFF
} scl_comparison;

/* Whether each element of `a` stands so to its element of `b`, as b8. The two broadcast against
 * each other, aligned from dim 0. They may differ in type, and are compared by their exact values.
 * Unlike in a sort, a NaN equals nothing and is neither less nor greater. Complex types take only
 * SCL_EQUAL and SCL_NOT_EQUAL. `out` cannot be an input. Takes SCL_INTO. */
SCL_API scl_status scl_compare(scl_array* out, scl_array a, scl_array b, scl_comparison comparison,
                               scl_flags flags);

/* ---- Selection ----
 *
 * These give parts of what a sort would, and mostly read the data once. */

/* The first k of each sorted line, with their indices as in scl_sort_index. So SCL_DESCENDING gives
 * the k largest. k above the line's length is clamped, 0 gives empty arrays, and a negative k is
 * refused. Takes SCL_INTO, SCL_INDEX_64, SCL_NAN_LAST, SCL_UNSTABLE and SCL_UNSORTED. */
SCL_API scl_status scl_topk(scl_array* values, scl_array* indices, scl_array in, int64_t k, int dim,
                            scl_order order, scl_flags flags);

/* The same, where each line offers only `lengths` elements from `starts` on, as far as the line has
 * them. Those are indices with an element for each line, in column-major order. NULL starts are 0,
 * and NULL lengths reach the end. `indices` still count from the line's first element. Places that
 * stay empty come last, with a value of 0 and an index of -1, which in an unsigned type is its
 * greatest. A true b8 comes out as 1. */
SCL_API scl_status scl_topk_ragged(scl_array* values, scl_array* indices, scl_array in,
                                   scl_array starts, scl_array lengths, int64_t k, int dim,
                                   scl_order order, scl_flags flags);

/* The element at position k, counted from 0, of each sorted line, with its index. `dim` stays, with
 * length 1. SCL_ALL_DIMS takes the array as one line in column-major order, and makes every dim 1.
 * k must lie within the line. Takes SCL_INTO, SCL_INDEX_64, SCL_NAN_LAST, SCL_UNSTABLE and
 * SCL_SKIP_NAN, with which k counts only numbers, and a k beyond them gives one of the NaNs. */
SCL_API scl_status scl_kth(scl_array* values, scl_array* indices, scl_array in, int64_t k, int dim,
                           scl_order order, scl_flags flags);

/* Each line and its indices, reordered so that position k has what scl_kth gives, and the elements
 * that a sort would put before it are before it. Their order on each side is unspecified. k must
 * lie within the line. Takes SCL_INTO, SCL_INDEX_64, SCL_NAN_LAST and SCL_UNSTABLE. */
SCL_API scl_status scl_partition(scl_array* values, scl_array* indices, scl_array in, int64_t k,
                                 int dim, scl_order order, scl_flags flags);

/* As in NumPy. The quantile q of n elements lies at position q * (n - 1) of their ascending sort,
 * and the method says what to give where that is between two. */
typedef enum {
  SCL_QUANTILE_LINEAR = 0,
  SCL_QUANTILE_LOWER = 1,
  SCL_QUANTILE_HIGHER = 2,
  SCL_QUANTILE_NEAREST = 3, /* a tie goes to the even position */
  SCL_QUANTILE_MIDPOINT = 4,
  /* These place it otherwise, as Hyndman and Fan's definitions 1 to 6, 8 and 9 do. */
  SCL_QUANTILE_INVERTED_CDF = 5,
  SCL_QUANTILE_AVERAGED_INVERTED_CDF = 6,
  SCL_QUANTILE_CLOSEST_OBSERVATION = 7,
  SCL_QUANTILE_INTERPOLATED_INVERTED_CDF = 8,
  SCL_QUANTILE_HAZEN = 9,
  SCL_QUANTILE_WEIBULL = 10,
  SCL_QUANTILE_MEDIAN_UNBIASED = 11,
  SCL_QUANTILE_NORMAL_UNBIASED = 12,
  SCL_QUANTILE_METHOD_MAX_ENUM = 0x7FFFFFFF
} scl_quantile_method;

/* `count` quantiles of each line, each from 0 to 1, in any order, in host memory. In `out`, `dim`
 * has length `count`. With SCL_ALL_DIMS, dim 0 has that length and the others 1.
 *
 * Lower, higher, nearest, the inverted CDF and the closest observation give an element, in the
 * input's type. The others work in f64, and give f32 for f32, f16 and bf16, and f64 for every other
 * type. A line with a NaN gives NaN. With SCL_SKIP_NAN, NaNs are left out, and only a line of
 * nothing else gives NaN. Lines of length 0 are refused. A result lies between its two elements and
 * never falls as the quantile grows, and halfway it is their mean, rounded once. Also takes
 * SCL_INTO. Waits on a device without f64. */
SCL_API scl_status scl_quantile(scl_array* out, scl_array in, const double* quantiles,
                                int64_t count, scl_quantile_method method, int dim,
                                scl_flags flags);

/* scl_quantile of 0.5 with SCL_QUANTILE_LINEAR. */
SCL_API scl_status scl_median(scl_array* out, scl_array in, int dim, scl_flags flags);

/* The first k of each sorted segment of 1-D `in`, with their positions in `in`. `offsets` is as in
 * scl_sort_segments. The outputs have dims {k, segments}. Where a segment is shorter than k, the
 * slots left over have the value 0 and an index with all bits set, which is -1 in a signed type. A
 * negative k is refused. Takes SCL_INTO, SCL_INDEX_64 and SCL_NAN_LAST. Waits. */
SCL_API scl_status scl_topk_segments(scl_array* values, scl_array* indices, scl_array in,
                                     scl_array offsets, int64_t k, scl_order order,
                                     scl_flags flags);

/* scl_quantile of each segment of 1-D `in`, with dims {count, segments}. An empty segment gives
 * NaN, so every method gives the type that linear does. Takes SCL_INTO and SCL_SKIP_NAN. Waits. */
SCL_API scl_status scl_quantile_segments(scl_array* out, scl_array in, scl_array offsets,
                                         const double* quantiles, int64_t count,
                                         scl_quantile_method method, scl_flags flags);

/* ---- Tables ----
 *
 * These take columns as Apache Arrow lays them out. Strings order by their unsigned bytes, and a
 * string comes before any longer one that begins with it. They may be empty, and may hold zeros. */

typedef enum {
  /* `keys` is 1-D, with an element for each row. */
  SCL_COLUMN_NUMBERS = 0,
  /* `keys` is 1-D u8, and row r is its bytes from offsets[r] up to offsets[r + 1]. `offsets` is as
   * in scl_sort_segments, so the error names the first that is wrong. */
  SCL_COLUMN_STRINGS = 1,
  /* `keys` is u32 with dims {4, rows}: Arrow's string views. Each is a length and then the string
   * itself, if it has at most 12 bytes. Otherwise its last two words say which of `buffers` holds
   * the string, and from which byte. The error names the first view that reaches outside them. */
  SCL_COLUMN_STRING_VIEWS = 2,
  SCL_COLUMN_KIND_MAX_ENUM = 0x7FFFFFFF
} scl_column_kind;

/* One key of a table. Members that its kind does not use are 0 or NULL. `order` and `flags` are as
 * in scl_sort_column.
 *
 * `valid` is NULL, or 1-D and says which rows are not nulls. If it is b8 it has an element for each
 * row. If it is u8 it is a bitmap as in scl_unpack_bits, and row 0 has bit `valid_offset`. */
typedef struct {
  scl_column_kind kind;
  scl_order order;
  scl_flags flags;
  int buffer_count;
  scl_array keys;
  scl_array offsets;
  const scl_array* buffers; /* each 1-D u8 */
  scl_array valid;
  int64_t valid_offset;
} scl_table_column;

/* scl_lexsort for such columns: the rows in order of columns[0], then where that ties of
 * columns[1], and so on. There is at least one column, and all have as many rows. Takes SCL_INTO,
 * SCL_INDEX_64 and SCL_UNSTABLE. Waits. */
SCL_API scl_status scl_lexsort_table(scl_array* indices, const scl_table_column* columns, int count,
                                     scl_flags flags);

/* The same for one column of the kind SCL_COLUMN_STRINGS, with no nulls. Waits. */
SCL_API scl_status scl_sort_strings(scl_array* indices, scl_array bytes, scl_array offsets,
                                    scl_order order, scl_flags flags);

/* The first k indices of scl_lexsort_table, with the same flags. k above the number of rows is
 * clamped, and a negative k is refused. Waits. */
SCL_API scl_status scl_topk_table(scl_array* indices, const scl_table_column* columns, int count,
                                  int64_t k, scl_flags flags);

/* Each row's rank in that order, as in scl_rank. Takes SCL_INTO and SCL_INDEX_64. Waits. */
SCL_API scl_status scl_rank_table(scl_array* ranks, const scl_table_column* columns, int count,
                                  scl_rank_method method, scl_flags flags);

/* The indices of scl_lexsort_table, with where among them each group of equal rows begins, and then
 * the number of rows. So a column that is gathered by `indices` has the groups as its segments.
 * Takes SCL_INDEX_64. Waits. */
SCL_API scl_status scl_group_table(scl_array* indices, scl_array* offsets,
                                   const scl_table_column* columns, int count, scl_flags flags);

/* Turns `count` bits of a validity bitmap, from bit `offset` on, into 1-D b8. That is the mask
 * which scl_lexsort and the reductions take. `bitmap` is 1-D u8, and bit i is the one of value 2^(i
 * % 8) in its byte i / 8. Takes SCL_INTO. */
SCL_API scl_status scl_unpack_bits(scl_array* mask, scl_array bitmap, int64_t offset, int64_t count,
                                   scl_flags flags);

/* ---- Sorted data ----
 *
 * `order` says how the input is sorted, with SCL_NAN_LAST if it was sorted with that. Only
 * scl_is_sorted checks. Elsewhere unsorted input gives unspecified values, but never an access out
 * of bounds. */

/* Sets `sorted` to 1 if every line along `dim` is in order, else to 0. `dim` may be SCL_ALL_DIMS.
 * Takes SCL_NAN_LAST. Waits. */
SCL_API scl_status scl_is_sorted(int* sorted, scl_array in, int dim, scl_order order,
                                 scl_flags flags);

typedef enum { SCL_LOWER = 0, SCL_UPPER = 1, SCL_SIDE_MAX_ENUM = 0x7FFFFFFF } scl_side;

/* Where along dim 0 of `sorted` each query would go: before its equals, as in std::lower_bound, or
 * after them. `positions` has the shape of `queries`, which has the type of `sorted`. A 1-D
 * `sorted` serves queries of any shape; otherwise the dims after the first match. Takes SCL_INTO,
 * SCL_INDEX_64 and SCL_NAN_LAST. */
SCL_API scl_status scl_search_sorted(scl_array* positions, scl_array sorted, scl_array queries,
                                     scl_side side, scl_order order, scl_flags flags);

/* For ascending 1-D integer keys, three tables over the keys 0 to key_count - 1: where each begins,
 * where it ends, and how many there are. An absent key gets its insertion point and a count of 0.
 * Keys outside the range take up positions but get no entry. Takes SCL_INTO and SCL_INDEX_64,
 * and SCL_UNSORTED for keys in any order, whose tables are those of their sort. */
SCL_API scl_status scl_key_bounds(scl_array* lower, scl_array* upper, scl_array* counts,
                                  scl_array sorted_keys, int64_t key_count, scl_flags flags);

/* Merges two sorted 1-D arrays of one type. Of equal keys, those of `a_keys` come first. The values
 * are both NULL, and then so is `values_out`, or each as long as its keys and of one type. Takes
 * SCL_INTO and SCL_NAN_LAST. */
SCL_API scl_status scl_merge(scl_array* keys_out, scl_array* values_out, scl_array a_keys,
                             scl_array a_values, scl_array b_keys, scl_array b_values,
                             scl_order order, scl_flags flags);

/* The keys that are in either, or in both, of two sorted 1-D arrays of one type. The inputs may
 * repeat keys; `out` has each once, in order, with the bits of the first in `a`, or else in `b`.
 * They take SCL_NAN_LAST. They wait. */
SCL_API scl_status scl_set_union(scl_array* out, scl_array a, scl_array b, scl_order order,
                                 scl_flags flags);
SCL_API scl_status scl_set_intersection(scl_array* out, scl_array a, scl_array b, scl_order order,
                                        scl_flags flags);

/* ---- Groups ----
 *
 * Keys are equal as in the order, so all NaNs are one group, as both zeros are. A group's key has
 * the bits of its first member. These take SCL_INDEX_64. They wait, as the data sizes their
 * outputs. */

/* The distinct elements of `in`, ascending and 1-D. For each, `indices` has the column-major
 * position of its first occurrence and `counts` how often it occurs. `inverse` has the shape of
 * `in`, and each element's position in `values`. */
SCL_API scl_status scl_unique(scl_array* values, scl_array* indices, scl_array* inverse,
                              scl_array* counts, scl_array in, scl_flags flags);

/* The runs of equal neighbours in a 1-D array, which need not be sorted. `offsets` has where each
 * begins and then the length of `in`, so the runs can be used as segments. */
SCL_API scl_status scl_run_length_encode(scl_array* values, scl_array* counts, scl_array* offsets,
                                         scl_array in, scl_flags flags);

/* ---- Sparse matrices ----
 *
 * A COO matrix is three 1-D arrays of one length. `rows` and `columns` are indices, from 0.
 * `values` has any type. It may be NULL, and then so is `values_out`. The error names the first row
 * that is outside the matrix, or else the first such column. All of these take SCL_TRUSTED, and
 * wait without it. */

typedef enum {
  SCL_BY_ROW = 0,    /* then by column */
  SCL_BY_COLUMN = 1, /* then by row */
  SCL_BY_VALUE = 2,  /* ascending */
  SCL_COO_ORDER_MAX_ENUM = 0x7FFFFFFF
} scl_coo_order;

/* Sorts the entries in place, and keeps duplicates in their order. A refusal leaves the arrays
 * unchanged. Also takes SCL_UNSTABLE, and SCL_INTO, which it implies. */
SCL_API scl_status scl_coo_sort(scl_array rows, scl_array columns, scl_array values,
                                int64_t row_count, int64_t column_count, scl_coo_order by,
                                scl_flags flags);

/* The matrix sorted by row or by column, with each place once and its values summed. The outputs
 * have the inputs' types: integers wrap, b8 is ORed, and f16 and bf16 are rounded once. A sum of 0
 * stays an entry. Waits. */
SCL_API scl_status scl_coo_coalesce(scl_array* rows_out, scl_array* columns_out,
                                    scl_array* values_out, scl_array rows, scl_array columns,
                                    scl_array values, int64_t row_count, int64_t column_count,
                                    scl_coo_order by, scl_flags flags);

/* Compress entries in any order. In CSR, `offsets` has row_count + 1 elements, and row r is from
 * offsets[r] up to offsets[r + 1] of `columns_out`, which ascend and have the type of `columns`.
 * CSC is the transpose of that. Duplicates keep their order. They also take SCL_INDEX_64, and
 * either SCL_INTO or SCL_COALESCE, which sums duplicates as scl_coo_coalesce does, and waits. */
SCL_API scl_status scl_coo_to_csr(scl_array* offsets, scl_array* columns_out, scl_array* values_out,
                                  scl_array rows, scl_array columns, scl_array values,
                                  int64_t row_count, int64_t column_count, scl_flags flags);
SCL_API scl_status scl_coo_to_csc(scl_array* offsets, scl_array* rows_out, scl_array* values_out,
                                  scl_array rows, scl_array columns, scl_array values,
                                  int64_t row_count, int64_t column_count, scl_flags flags);

/* ---- Reductions ----
 *
 * The reduced dim stays, with length 1. SCL_ALL_DIMS reduces every dim. Floats add in a fixed
 * order, pairwise or better, so a device gives the same bits on every run. SCL_SKIP_NAN leaves NaNs
 * out. On a device without f64, a call that computes in f64 runs on the host, and waits. Where a
 * result fits its type, no overflow or underflow on the way spoils it.
 *
 * `weights` is NULL, or real and broadcast to the data, aligned from dim 0. An element of weight 0
 * is left out, even a NaN, so b8 weights are a validity mask. */

typedef enum {
  /* Integers wrap in s64 or u64. f16 and bf16 give f32. With no elements they are 0 and 1. */
  SCL_SUM = 0,
  SCL_PRODUCT = 1,
  /* The first least or greatest element, or the first NaN, or its index: along `dim`, or
   * column-major for SCL_ALL_DIMS. With SCL_SKIP_NAN, only a line of nothing but NaNs gives the
   * first of them. Complex types and empty lines are refused. */
  SCL_MIN = 2,
  SCL_MAX = 3,
  SCL_ARGMIN = 4,
  SCL_ARGMAX = 5,
  SCL_COUNT_NONZERO = 6, /* a NaN is not zero */
  SCL_ANY = 7,           /* b8: whether any element is not zero */
  SCL_ALL = 8,           /* b8: whether no element is zero */
  SCL_COUNT = 9,         /* of the elements that are not left out */
  /* f64 for f64, s64 and u64, the input's type if that is complex, else f32. NaN for no elements.
   */
  SCL_MEAN = 10,
  SCL_REDUCTION_MAX_ENUM = 0x7FFFFFFF
} scl_reduction;

/* Takes SCL_INTO, SCL_INDEX_64 and SCL_SKIP_NAN. */
SCL_API scl_status scl_reduce(scl_array* out, scl_array in, scl_reduction op, int dim,
                              scl_flags flags);

/* The sum of weight times element over the sum of the weights, in the type of SCL_MEAN. Where the
 * weights sum to 0 it is NaN. Takes SCL_INTO and SCL_SKIP_NAN. */
SCL_API scl_status scl_mean(scl_array* out, scl_array in, scl_array weights, int dim,
                            scl_flags flags);

/* The two sums of scl_mean, in its type and that type's real one, for combining the means of
 * several arrays. Takes the same flags. */
SCL_API scl_status scl_weighted_sum(scl_array* sums, scl_array* weight_sums, scl_array in,
                                    scl_array weights, int dim, scl_flags flags);

/* The weighted sum of squared distances from the mean, over the sum of the weights less `ddof`; and
 * its root. So weights count repeats, and `ddof` is 0 for a population and 1 for a sample. They are
 * NaN where that divisor is not positive or a weight is negative. They are f64 for f64, c64, s64
 * and u64, else f32. Takes SCL_INTO and SCL_SKIP_NAN. */
SCL_API scl_status scl_variance(scl_array* variance, scl_array* deviation, scl_array in,
                                scl_array weights, double ddof, int dim, scl_flags flags);

/* These reduce each segment of each line along `dim`, which in the outputs has an element for each
 * segment. `offsets` is as in scl_sort_segments. `weights` with a single dim lie along `dim`. They
 * must be b8, except for a mean or a variance. The arg forms give a position along `dim`. Where a
 * segment has no element of nonzero weight, that position is the length of the line, and min and
 * max are NaN, or for integers the type's greatest and least. They take the flags of the functions
 * above and SCL_TRUSTED, and wait without it. */
SCL_API scl_status scl_reduce_segments(scl_array* out, scl_array values, scl_array weights,
                                       scl_array offsets, scl_reduction op, int dim,
                                       scl_flags flags);
SCL_API scl_status scl_variance_segments(scl_array* variance, scl_array* deviation,
                                         scl_array values, scl_array weights, scl_array offsets,
                                         double ddof, int dim, scl_flags flags);

/* The same, where the segments are the runs of 1-D `keys`, as in scl_run_length_encode. `keys` is
 * as long as `values` is along `dim`. After a sort by key, this is a group-by. They take neither
 * SCL_INTO nor SCL_TRUSTED. They wait. */
SCL_API scl_status scl_reduce_by_key(scl_array* keys_out, scl_array* out, scl_array keys,
                                     scl_array values, scl_array weights, scl_reduction op, int dim,
                                     scl_flags flags);
SCL_API scl_status scl_variance_by_key(scl_array* keys_out, scl_array* variance,
                                       scl_array* deviation, scl_array keys, scl_array values,
                                       scl_array weights, double ddof, int dim, scl_flags flags);

typedef enum {
  SCL_INCLUSIVE = 0, /* each sum has its own element */
  SCL_EXCLUSIVE = 1, /* the first is 0 */
  SCL_PREFIX_MAX_ENUM = 0x7FFFFFFF
} scl_prefix;

/* The running sums of each line along `dim`, in the shape of `in` and the type of SCL_SUM.
 * SCL_ALL_DIMS takes the array as one line in column-major order. Takes SCL_SKIP_NAN and SCL_INTO,
 * with which the sums of integers may go into any integer type but b8, and wrap in it. A sum of
 * floats never falls at a positive element, rises at a negative one, or changes at a zero. */
SCL_API scl_status scl_prefix_sum(scl_array* out, scl_array in, scl_prefix prefix, int dim,
                                  scl_flags flags);

/* ---- Sampling ----
 *
 * `logits` is f32, f16 or bf16, with a row of fewer than 2^31 tokens along dim 0. These steps leave
 * each row's survivors, and ties go to the lower index.
 *
 * 1. A token weighs exp((its logit - the row's greatest) / temperature). -inf and NaN are masked,
 *    and so is every finite logit of a row that has +inf. Temperature 0 keeps the first greatest.
 * 2. min_p keeps the tokens that weigh at least that much.
 * 3. top_k keeps the k greatest. A k of 0 or less, or beyond the row, keeps all.
 * 4. top_p keeps the fewest of the greatest that weigh p of the total, and always one. The total is
 *    that of the survivors so far or, if `joint`, that of the whole row.
 *
 * Weights are rounded to within 2^-32 plus 10^-5 of themselves, in the same way on every device. */

/* An array that is not NULL has an element for each row, in column-major order, and replaces its
 * scalar. A bad scalar is refused. A bad element leaves its row no survivor. Scalars are rounded to
 * f32, and a temperature above 0 but below 2^-60 counts as that. */
typedef struct {
  double temperature;  /* finite, and at least 0 */
  double top_p, min_p; /* from 0 to 1 */
  int64_t top_k;
  uint64_t seed, offset;
  int64_t joint;
  scl_array temperatures, top_ps, min_ps; /* f32 */
  scl_array top_ks, seeds, offsets;       /* s32, u32, s64 or u64 */
} scl_sampling;

/* Settings that keep every token, with a seed and an offset of 0. */
SCL_API scl_sampling scl_sampling_defaults(void);

/* Draws one survivor of each row by weight. `logprobs` is f32, and has the logarithm of its share
 * of the survivors' weight. Both outputs have the shape of `logits`, with a dim 0 of 1. A row with
 * no survivor gives NaN and the token -1, which in an unsigned type is its greatest.
 *
 * A token depends only on its row's logits, settings, seed and offset. Where both of those are
 * scalars, row r takes the offset plus r * 2^32. Takes SCL_INTO and SCL_INDEX_64. */
SCL_API scl_status scl_sample(scl_array* tokens, scl_array* logprobs, scl_array logits,
                              const scl_sampling* settings, scl_flags flags);

/* The logits, with -inf in place of each that does not survive. It ignores the seeds and offsets.
 * Takes SCL_INTO. */
SCL_API scl_status scl_filter_logits(scl_array* out, scl_array logits, const scl_sampling* settings,
                                     scl_flags flags);

/* ---- Nearest neighbours ---- */

typedef enum {
  SCL_SQUARED_L2 = 0,    /* the least is nearest */
  SCL_INNER_PRODUCT = 1, /* the greatest is nearest */
  SCL_COSINE = 2,        /* similarity, so the greatest is nearest; 0 for a vector of length 0 */
  SCL_METRIC_MAX_ENUM = 0x7FFFFFFF
} scl_metric;

/* The k nearest points to each query, nearest first, with their scores by `metric`. The points are
 * f16, bf16, f32 or f64, with the features along dim 0 and at most one more dim. The queries have
 * their type, or f32 for points of 16 bits, which are read as they are. The outputs have the shape
 * of `queries`, with k along dim 0. Scores are f32, or f64 for f64, and the ranking is exact for
 * scores computed directly in that type. A score is infinite only if it does not fit the type, and
 * a cosine does not depend on the vectors' lengths. Ties go to the lower index, and NaN scores
 * last. k above the number of points is clamped, and a negative k is refused. Takes SCL_INTO and
 * SCL_INDEX_64. Waits.
 */
SCL_API scl_status scl_knn(scl_array* scores, scl_array* indices, scl_array points,
                           scl_array queries, int64_t k, scl_metric metric, scl_flags flags);

/* ---- Data larger than the device ----
 *
 * These work on `count` dense elements in host memory, which may be a mapped file and need not be
 * aligned. They pass them through the device in pieces that fit its largest array and the context's
 * memory limit, and give the bits that the same call on one array would. An output shares no byte
 * with another operand, except in place, where every output is exactly its input. They take
 * SCL_NAN_LAST and SCL_UNSTABLE. They wait, but let other threads' calls run between pieces.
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
