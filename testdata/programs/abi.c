// Calls in both directions between our code and the system compiler's.
#include "support/abi.h"

extern const struct callees peer_callees;
void peer_calls(const struct callees *);

void test_abi(void) {
	static const struct callees own = CALLEES;
	call_all(&peer_callees);
	peer_calls(&own);
	call_all(HIDE(&own));
}
