#!/bin/sh
# Writes the man page from the help of the program that is given, so that the two cannot differ.
set -eu
tumble=$1

# Indented lines keep their shape, and options become a list.
to_roff() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/`/\\(ga/g' -e 's/^\./\\\&./' | awk '
        function plain() { if (shaped) print ".EE\n.RE"; shaped = 0 }
        /^Usage: / { print ".B " substr($0, 8); next }
        /^Options:/ { plain(); options = 1; next }
        options {
            sub(/^ +/, "")
            match($0, /^(\\-., )?\\-\\-[^ ]+( [^ ]+)?/)
            usage = substr($0, 1, RLENGTH); help = substr($0, RLENGTH + 1); sub(/^ +/, "", help)
            print ".TP\n.B " usage "\n" help
            next
        }
        /^$/ { plain(); print ".PP"; next }
        /^  / { if (!shaped) print ".RS 2\n.EX"; shaped = 1; print substr($0, 3); next }
        { plain(); print }
        END { plain() }'
}

cat <<END
.TH TUMBLE 1 "" "$("$tumble" --version)" "User Commands"
.nh
.ad l
.SH NAME
tumble \\- simulate thousands of variants of a rigid-body scene
.SH SYNOPSIS
.B tumble
.I COMMAND
.RI [ ARGUMENT ]...
.SH DESCRIPTION
.B tumble
reads a scene in YAML, simulates every variant of it, and writes the results to HDF5.
The same scene gives the same bits on every machine.
.B tumble help keys
lists every key of a scene, and
.B tumble examples
has scenes to start from.
.SH COMMANDS
END
for command in $("$tumble" --help | sed -n 's/^  \([a-z][a-z]*\)   *[A-Z].*/\1/p'); do
    echo ".SS $command"
    "$tumble" help "$command" | to_roff
done
cat <<'END'
.SH EXIT STATUS
.TP
.B 0
Success.
.TP
.B 1
A check said no: a difference, a failed variant or a false expectation.
.TP
.B 2
Bad usage or bad input.
.TP
.B 3
The system failed, as with a full disk or too little memory.
.TP
.BR 130 ", " 143
SIGINT, SIGTERM.
.SH ENVIRONMENT
.TP
.BR OMP_NUM_THREADS ", " SLURM_CPUS_PER_TASK
The default number of threads.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.IR .NAME.journal ", " .NAME.draft
The finished part of an interrupted run whose output is NAME, for
.BR \-\-resume .
.SH SEE ALSO
.B tumble\-slurm \-\-help
for clusters. The full manual is installed in
.IR share/doc/tumble .
END
