; The loader and player of tape.asm, for a Pentagon 512.
; Part of retropack. Use, change and ship this routine freely, with no conditions and no credit needed.

FOR_BOARD       equ 1
PENTAGON        equ 1
MB02            equ 0

                include "tape.asm"
