; The loader and player of tape.asm, for a 128K with an MB-02+.
; Part of retropack. Use, change and ship this routine freely, with no conditions and no credit needed.

FOR_BOARD       equ 1
PENTAGON        equ 0
MB02            equ 1

                include "tape.asm"
