target triple = "thumbv7-linux-gnueabihf"

define i32 @far(ptr %p) {
  %field = getelementptr i8, ptr %p, i32 4096
  %value = load i32, ptr %field
  ret i32 %value
}
