; table[i + 1] += x, for looking at DAGs: the address becomes an address mode.

define void @bump(ptr %table, i32 %i, i32 %x) {
entry:
  %next = add nsw i32 %i, 1
  %address = getelementptr inbounds i32, ptr %table, i32 %next
  %old = load i32, ptr %address
  %new = add i32 %old, %x
  store i32 %new, ptr %address
  ret void
}
