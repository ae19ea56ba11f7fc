// Package git is the one place that starts git. No other package that ships starts any process.
//
// A caller cannot pass a command line. It names a row in one of two closed tables and supplies
// operands, never flags, so the tables show everything that the gate can do:
//
//   - [Ask] runs the commands of a reading (read_table.go). None of them changes the repository.
//     The merges of a reading are made in a [MergeRepository], which is a temporary directory.
//   - [Launcher] runs the commands of rescue, save, clean and the trash (write_table.go).
//
// Both start git in the same way (process.go), and with the same settings (hardening.go).
// [EachObject] reads the output of git cat-file --batch for both, and package lfs reads LFS pointers.
package git
