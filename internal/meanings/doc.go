// Package meanings has only tests. They check each target's instruction records against the
// world: a meaning by running the instruction, and an encoding by assembling its text with llvm-mc.
// docs/proofs.md says what they cover, and what a new target must add.
package meanings
