; What only LLVM 14 can write: typed pointers, and every kind of constant expression.
source_filename = "typed.c"
target triple = "x86_64-linux-gnu"

%node = type { %node*, void (%node)*, [2 x %pair]*, i8 }
%pair = type { %node, i64 }

@a = global [4 x i32] [i32 1, i32 0, i32 -3, i32 4]
@weak = extern_weak global i32
@list = global %node { %node* @list, void (%node)* null, [2 x %pair]* undef, i8 7 }
@field = constant i8* getelementptr inbounds (%node, %node* @list, i64 0, i32 3)
@past = constant i32* getelementptr ([4 x i32], [4 x i32]* @a, i64 3, i64 -1)
@table = constant { [2 x i8*] } zeroinitializer
@point = constant i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)
@distance = constant i32 trunc (i64 sub (i64 ptrtoint ([4 x i32]* @a to i64), i64 ptrtoint (i32* @distance to i64)) to i32)
@bytes = alias i8, bitcast ([4 x i32]* @a to i8*)

declare void @take(%pair* byval(%pair) align 16, ...)
declare i32 @old()
declare i32 @llvm.arm.ldrex.p0i16(i16*)
declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
declare <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>*, i32, <2 x i1>, <2 x i32>)

define i64 @expressions(%pair* %p, i16* %h, i32 addrspace(256)* %gs, <2 x i32>* %v) uwtable readnone {
  %slot = alloca i8, i32 4, align 64
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %slot)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 4 %slot, i8* align 2 @bytes, i64 4, i1 true)
  %cast = call i32 bitcast (i32 ()* @old to i32 (i8*)*)(i8* %slot)
  %exclusive = call i32 @llvm.arm.ldrex.p0i16(i16* %h)
  %far = load i32, i32 addrspace(256)* %gs
  %masked = call <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>* %v, i32 8, <2 x i1> <i1 true, i1 false>, <2 x i32> undef)
  call void (%pair*, ...) @take(%pair* byval(%pair) align 16 %p,
    i64 udiv exact (i64 ptrtoint (i32* @weak to i64), i64 3),
    i64 shl nuw nsw (i64 ptrtoint (i32* @weak to i64), i64 3),
    i32 select (i1 icmp ult (i32* @weak, i32* @distance), i32 1, i32 2),
    i32 zext (i1 fcmp olt (double sitofp (i64 ptrtoint (i32* @weak to i64) to double), double 2.0) to i32),
    double fneg (double fdiv (double uitofp (i64 ptrtoint (i32* @weak to i64) to double), double 3.0)),
    i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (i32* @weak to i64) to <2 x i32>), i32 1),
    <2 x i32> insertelement (<2 x i32> bitcast (i64 ptrtoint (i32* @weak to i64) to <2 x i32>), i32 5, i32 ptrtoint (i32* @weak to i32)),
    <2 x i32> shufflevector (<2 x i32> bitcast (i64 ptrtoint (i32* @weak to i64) to <2 x i32>), <2 x i32> undef, <2 x i32> <i32 1, i32 0>))
  ret i64 and (i64 ptrtoint (%node* @list to i64), i64 4095)
}
