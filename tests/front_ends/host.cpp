// What a host compiler emits beyond GPU code. It includes nothing, so that it builds for any target.

struct Error { int code; };
struct Guard { Guard(); ~Guard(); };
struct Shape { virtual ~Shape() = default; virtual long double area() const = 0; unsigned sides : 3; };
struct Named { virtual const char *name() const { return "sh\"ape\n"; } };
struct Square final : virtual Shape, Named { long double area() const override { return side * side; } double side; };
union Bits { float real; unsigned char bytes[4]; };
struct [[gnu::packed]] Packed { char tag; long long value; };
enum class Level : signed char { Low = -1, High = 1 };
using Lanes = float __attribute__((ext_vector_type(3)));

namespace outer::inner {
template <typename T, int N> struct Array { T items[N]; T sum() const { T total{}; for (T item : items) total += item; return total; } };
}
using namespace outer;

thread_local Guard per_thread;
Packed packed = {'a', -1};
extern "C" int report(const char *, ...);
extern "C" [[gnu::weak, gnu::section("own")]] int original() { return 1; }
extern "C" [[gnu::alias("original")]] int renamed();

Shape *make(Level level) {
  static Guard once;
  if (level == Level::Low) throw Error{1};
  return new Square;
}

int attempt(long double (Shape::*measure)() const) noexcept {
  try {
    Guard guard;
    Shape *shape = make(Level::High);
    return dynamic_cast<Named *>(shape) ? report("%Lf", (shape->*measure)()) : 0;
  } catch (const Error &error) {
    return error.code;
  } catch (...) {
    return -1;
  }
}

int interpret(const unsigned char *code) {
  static void *const steps[] = {&&add, &&stop};
  int total = 0;
add:
  total += *code++;
  goto *steps[*code & 1];
stop:
  asm goto("" :: "r"(total) : "memory" : add);
  return total;
}

double numbers(int count, ...) {
  __builtin_va_list rest;
  __builtin_va_start(rest, count);
  double first = __builtin_va_arg(rest, double);
  __builtin_va_end(rest);
  inner::Array<__int128, 3> wide = {{count, 2, 3}};
  auto scaled = [&](Lanes lanes) { return (lanes * float(first)).zyx; };
  Bits bits = {scaled(Lanes{1, 2, 3}).x};
  return bits.bytes[count] + double(wide.sum()) + double(_Float16(first)) + int(_BitInt(77)(first) / count);
}

bool exchange(int *slot, int expected) {
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  switch (__atomic_fetch_nand(slot, 3, __ATOMIC_RELEASE)) {
  case 0: __builtin_unreachable();
  case 1: case 7: return false;
  default: return __atomic_compare_exchange_n(slot, &expected, 1, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
  }
}
