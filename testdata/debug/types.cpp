// A debugger stops in stop, and prints what each "print" comment here names. It must show the text after the arrow.
namespace outer {
inline namespace first {
enum class Colour : unsigned char { red, green = 200 };
enum Sign { minus = -1, plus = 1 };
}
struct Base {
  virtual int kind() const { return 1; }
  short tag = 3;
};
struct Middle : virtual Base {
  static const int limit = -12;
  static long made;
  unsigned small : 3, larger : 11;
  int below : 4;
  int kind() const override { return 2; }
};
long Middle::made = 99;
template <typename T, int N> struct Row { T cells[N]; };
}
using namespace outer;
union Either { int whole; unsigned char bytes[4]; };
typedef float Lanes __attribute__((vector_size(16)));
struct Link { Link *next; int Link::*field; int value; };

Colour colour = Colour::green;           // print colour -> outer::first::Colour::green
Sign sign = minus;                       // print sign -> outer::first::minus
Row<short, 3> row = {{1, -2, 3}};        // print row -> {cells = {1, -2, 3}}
Either either = {0x04030201};            // print/d either.bytes -> {1, 2, 3, 4}
Lanes lanes = {1, 2.5, 3, 4};            // print lanes -> {1, 2.5, 3, 4}
Link ring = {&ring, &Link::value, 8};    // print ring.next->next->value -> 8
const char grid[2][3] = {"ab", "cd"};    // print grid -> {"ab", "cd"}
constexpr double folded = 0.75;          // print folded -> 0.75
struct Large { long long a, b, c, d, e; };

extern "C" void stop() {}                // up

#pragma clang diagnostic ignored "-Wvla-cxx-extension"
int visit(Middle &middle, Large copy, int n, ...) {
  static int calls = 40;                 // print calls -> 41
  int lengths[n];                        // print lengths -> {5, 6}
  lengths[0] = 5, lengths[1] = 6, calls++;
  int hidden = 1;
  {
    struct Local { bool flag; } hidden = {true}; // print hidden -> {flag = true}
    stop();
    // print middle.larger + middle.below -> 997
    // print middle.tag -> 3
    // print outer::Middle::limit + outer::Middle::made -> 87
    // print copy -> {a = 1, b = 2, c = 3, d = 4, e = 5}
    // print ring.field -> &Link::value
    // whatis visit -> int (outer::Middle &, Large, int, ...)
    // whatis row -> outer::Row<short, 3>
  }
  return hidden + lengths[1] + copy.e + grid[1][n] + folded;
}

int main() {
  Middle middle;
  middle.small = 1, middle.larger = 1000, middle.below = -3;
  return visit(middle, {1, 2, 3, 4, 5}, 2) == 0;
}
