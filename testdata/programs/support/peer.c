// The system compiler's side of abi.c.
#include "abi.h"

const struct callees peer_callees = CALLEES;
void peer_calls(const struct callees *c) { call_all(c); }

int peer_variable = 42;
