# For gdb: runs main one instruction at a time. At each it prints the callers, and the variables of all frames that are numbers.
import gdb

UNSET, MOST_IN_FRAME = b"\xa5", 1 << 17  # the stack is filled with this at each call
memory = gdb.selected_inferior()


def numbers(name, value):
    kind = value.type.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_STRUCT:
        for field in kind.fields():
            yield from numbers(f"{name}.{field.name}", value[field])
    elif kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT) and not name.startswith("__"):
        if value.is_optimized_out:
            yield name, "lost"
        elif value.address and bytes(memory.read_memory(value.address, kind.sizeof)) == UNSET * kind.sizeof:
            yield name, "unset"
        else:
            yield name, float(value) if kind.code == gdb.TYPE_CODE_FLT else int(value)


def show(frame, turn):
    block, line = frame.block(), frame.find_sal().line
    while True:
        for symbol in block:
            if symbol.is_variable or symbol.is_argument:
                for name, value in numbers(symbol.name, symbol.value(frame)):
                    print("value", frame.name(), name, line, turn, value)
        if block.function:
            return
        block = block.superblock


end = gdb.newest_frame().older().pc()
while (frame := gdb.newest_frame()).pc() != end:
    if frame.type() != gdb.INLINE_FRAME and frame.pc() == frame.block().start == int(frame.function().value().address) & ~1:
        size = MOST_IN_FRAME if frame.name() == "large" else 512
        memory.write_memory(int(frame.read_register("sp")) - size, UNSET * size)
    turn, calls = int(gdb.parse_and_eval("turn")), []
    while frame and frame.pc() != end:
        if frame.type() != gdb.INLINE_FRAME:
            calls.append(frame.name())
        show(frame, turn)
        frame = frame.older()
    print("calls", hex(gdb.newest_frame().pc()), *calls, "start" if frame else "nothing")
    gdb.execute("stepi", to_string=True)
gdb.execute("kill", to_string=True)
