; A function with probe-stack touches the stack at least once in each 4096 bytes.

declare void @expect64(i64, i64)
declare i64 @peer_pages_skipped(ptr)
declare i32 @peer_steps_lost(ptr)

define internal void @use(ptr %p) noinline uwtable {
  store volatile i8 1, ptr %p
  ret void
}

define internal void @fixed() "probe-stack"="inline-asm" noinline uwtable {
  %bytes = alloca [70001 x i8]
  call void @use(ptr %bytes)
  ret void
}

define internal void @leaf() "probe-stack"="inline-asm" "frame-pointer"="all" noinline {
  %bytes = alloca [70001 x i8]
  store volatile i8 1, ptr %bytes
  ret void
}

@size = internal global i32 70001

define internal void @dynamic() "probe-stack"="inline-asm" noinline {
  %fixed = alloca [4000 x i8]
  %n = load volatile i32, ptr @size
  %bytes = alloca i8, i32 %n, align 64
  call void @use(ptr %bytes)
  call void @use(ptr %fixed)
  %m = load volatile i32, ptr @size
  %same = icmp eq i32 %n, %m
  %wide = zext i1 %same to i64
  call void @expect64(i64 %wide, i64 1)
  ret void
}

define internal void @unprobed() noinline {
  %bytes = alloca [70001 x i8]
  call void @use(ptr %bytes)
  ret void
}

define internal void @check(ptr %f, i64 %skips) {
  %pages = call i64 @peer_pages_skipped(ptr %f)
  %skipped = icmp ne i64 %pages, 0
  %wide = zext i1 %skipped to i64
  call void @expect64(i64 %wide, i64 %skips)
  ret void
}

define void @test_probes() {
  call void @check(ptr @fixed, i64 0)
  call void @check(ptr @leaf, i64 0)
  call void @check(ptr @dynamic, i64 0)
  call void @check(ptr @unprobed, i64 1)
  %lost = call i32 @peer_steps_lost(ptr @fixed)
  %lost.wide = sext i32 %lost to i64
  call void @expect64(i64 %lost.wide, i64 0)
  ret void
}
