; Draws one frame of a zx-delta animation in the printed dialect, the format by Tiger's Claw.
; Part of retropack. Use, change and ship this routine freely, with no conditions and no credit needed.
;
; Call printed with the addresses poked into its first two instructions, or printed_draw with
;       HL = the delta, DE = the screen, at a multiple of 256
; Out:  BC = the address of the next delta
; Uses AF, AF', DE, HL and no stack. Runs at any address, with interrupts on.

printed:        ld hl,0                 ; bytes 1-2: the delta
                ld de,16384             ; bytes 4-5: the screen
printed_draw:   ld a,d
                add a,24                ; A = the first page of attributes: a run that ends there is the last
                ld b,(hl)
                inc hl
                djnz printed_skip
                jr printed_run          ; marker 1: a run comes first

printed_skip:   ex af,af'               ; the end page waits in A' while the skip is added straight from the stream
                ld a,e
                add a,(hl)
                ld e,a
                inc hl
                ld a,d
                adc a,(hl)
                ld d,a
                inc hl
                ex af,af'
printed_run:    ld c,(hl)
                inc hl
                ld b,(hl)
                inc hl
                ldir
                inc hl                  ; the pad byte
                cp d
                jr nz,printed_skip

                ld b,h
                ld c,l
                ret
