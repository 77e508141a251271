target triple = "armv7-linux-gnueabihf"

define <4 x i32> @zip(<4 x i32> %a, <4 x i32> %b) {
  %sum = add <4 x i32> %a, %b
  %low = shufflevector <4 x i32> %sum, <4 x i32> %b, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  %twice = add <4 x i32> %low, %low
  ret <4 x i32> %twice
}
