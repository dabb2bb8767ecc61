// No slot is lost, and the net never stops.
A[] free + full == 3
A[] not deadlock

// The buffer can fill up, but the producer always gets another turn.
sup: full
ltl GF "enabled(put)"
