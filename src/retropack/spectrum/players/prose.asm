; Draws one frame of a zx-delta animation in the prose dialect, the format by Tiger's Claw.
; Part of retropack. Use, change and ship this routine freely, with no conditions and no credit needed.
;
; Call prose with the addresses poked into its first two instructions, or prose_draw with
;       HL = the delta, DE = the screen, at a multiple of 256
; Out:  BC = the address of the next delta
; Uses AF, AF', DE, HL and no stack. Runs at any address, with interrupts on.

prose_pages     equ 27                  ; the frame size over 256; byte 8 of the assembled routine

prose:          ld hl,0                 ; bytes 1-2: the delta
                ld de,16384             ; bytes 4-5: the screen
prose_draw:     ld a,d
                add a,prose_pages       ; A = the page after the frame: reaching it ends the delta
                ld b,(hl)
                inc hl
                djnz prose_skip
                jr prose_run            ; marker 1: a run comes first

prose_skip:     ex af,af'               ; the end page waits in A' while the skip is added straight from the stream
                ld a,e
                add a,(hl)
                ld e,a
                inc hl
                ld a,d
                adc a,(hl)
                ld d,a
                inc hl
                ex af,af'
                cp d
                jr z,prose_end
prose_run:      ld c,(hl)
                inc hl
                ld b,(hl)
                inc hl
                ldir
                cp d
                jr nz,prose_skip

prose_end:      ld b,h
                ld c,l
                ret
