; Firmware for a Cortex-M3. It sleeps through three interrupts of the timer, prints a line, and stops the emulator.
;
;   llc-go -filetype=obj examples/firmware/ticks.ll -o ticks.o
;   ld.lld -T examples/firmware/board.ld ticks.o -o ticks
;   qemu-system-arm -M mps2-an385 -nographic -semihosting -kernel ticks

target triple = "thumbv7m-none-eabi"

@stack_top = external global i8
@vectors = constant { ptr, ptr, [13 x ptr], ptr } { ptr @stack_top, ptr @reset, [13 x ptr] zeroinitializer, ptr @systick }, section ".vectors"

@ticks = internal global i32 0
@tick = private constant [6 x i8] c" tick\00"
@awake = private constant [9 x i8] c": awake\0A\00"

define void @reset() nounwind {
  store volatile i32 0, ptr @ticks
  store volatile i32 1, ptr inttoptr (i32 u0x40004008 to ptr)       ; the UART may transmit
  call void asm sideeffect "cpsid i", "~{memory}"()
  store volatile i32 100000, ptr inttoptr (i32 u0xe000e014 to ptr)  ; SysTick's period
  store volatile i32 7, ptr inttoptr (i32 u0xe000e010 to ptr)       ; it runs, and interrupts
  br label %sleep

sleep:  ; A masked interrupt still ends WFI, so none is lost between the test and the sleep.
  call void @llvm.arm.dsb(i32 15)
  call void @llvm.arm.hint(i32 3)
  call void @llvm.write_register.i32(metadata !0, i32 0)
  call void @llvm.arm.isb(i32 15)
  call void @llvm.write_register.i32(metadata !0, i32 1)
  %n = load volatile i32, ptr @ticks
  %more = icmp ult i32 %n, 3
  br i1 %more, label %sleep, label %done

done:
  call void @print(ptr @awake)
  call void asm sideeffect "bkpt 0xab", "{r0},{r1}"(i32 24, i32 u0x20026)  ; semihosting: the application has ended
  unreachable
}

define void @systick() nounwind alignstack(8) "interrupt" {
  %n = load volatile i32, ptr @ticks
  %next = add i32 %n, 1
  store volatile i32 %next, ptr @ticks
  %last = icmp eq i32 %next, 3
  %control = select i1 %last, i32 0, i32 7
  store volatile i32 %control, ptr inttoptr (i32 u0xe000e010 to ptr)
  store volatile i32 u0x02000000, ptr inttoptr (i32 u0xe000ed04 to ptr)  ; no tick stays pending
  %first = icmp eq i32 %n, 0
  %skip = zext i1 %first to i32
  %word = getelementptr i8, ptr @tick, i32 %skip
  call void @print(ptr %word)
  ret void
}

define internal void @print(ptr %text) nounwind noinline {
entry:
  br label %next

next:
  %p = phi ptr [ %text, %entry ], [ %rest, %send ]
  %c = load i8, ptr %p
  %ended = icmp eq i8 %c, 0
  br i1 %ended, label %done, label %wait

wait:
  %state = load volatile i32, ptr inttoptr (i32 u0x40004004 to ptr)
  %full = trunc i32 %state to i1
  br i1 %full, label %wait, label %send

send:
  store volatile i8 %c, ptr inttoptr (i32 u0x40004000 to ptr)
  %rest = getelementptr i8, ptr %p, i32 1
  br label %next

done:
  ret void
}

declare void @llvm.arm.dsb(i32)
declare void @llvm.arm.isb(i32)
declare void @llvm.arm.hint(i32)
declare void @llvm.write_register.i32(metadata, i32)

!0 = !{!"primask"}
