; Draws one frame of a zx-delta animation in the code dialect.
; Part of retropack. Use, change and ship this routine freely, with no conditions and no credit needed.
;
; Call code with the addresses poked into its first two instructions, or code_draw with
;       HL = the delta, DE = anything, since the screen's addresses are in the delta
; Out:  BC = the address of the next delta
; Uses AF, DE, HL and 2 bytes of stack. Runs at any address, with interrupts on.
;
; A delta is a 16-bit length and that many bytes of Z80 code, which leaves BC alone and ends in RET.

code:           ld hl,0                 ; bytes 1-2: the delta
                ld de,16384             ; unused: it keeps the entry points where the other players have them
code_draw:      ld c,(hl)
                inc hl
                ld b,(hl)
                inc hl
                push hl
                add hl,bc
                ld b,h
                ld c,l
                ret                     ; into the delta, which returns to our caller
