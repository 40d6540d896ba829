# classify.elf M0 M1 INPUT OUTPUT

#include "classifier/macros.inc"

function main
    li    a2, 0
    call  classify
    venus VENUS_EXIT
end_function main
