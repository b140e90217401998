; Unpacks a backward ZX0 stream, the format by Einar Saukas.
; Part of retropack. Use, change and ship this routine freely, with no conditions and no credit needed.
;
; In:   HL = the last byte of the stream, DE = the last byte of the place to unpack it to
; Out:  HL and DE point just before what was read and written
; Uses AF, BC, IX and 4 bytes of stack. Runs at any address, with interrupts on.
;
; A holds the control bits still to be read, followed by a 1 that marks their end. They are used in pairs,
; so A can only run dry on the bit that says whether a number goes on.

zx0b:           ld ix,1                 ; IX = the last distance
                ld bc,0                 ; BC is 0 at the start of every block, as LDDR leaves it
                ld a,128

zx0b_literals:  inc c
                jr zx0b_count
zx0b_count_bit: add a,a
                rl c
                rl b
zx0b_count:     add a,a
                jr nz,zx0b_count_go
                ld a,(hl)
                dec hl
                rla
zx0b_count_go:  jr c,zx0b_count_bit
                lddr
                add a,a
                jr c,zx0b_new

                inc c                   ; a repeat: only a length
                jr zx0b_again
zx0b_again_bit: add a,a
                rl c
                rl b
zx0b_again:     add a,a
                jr nz,zx0b_again_go
                ld a,(hl)
                dec hl
                rla
zx0b_again_go:  jr c,zx0b_again_bit

zx0b_copy:      push hl
                push ix
                pop hl
                add hl,de
                lddr
                pop hl
                add a,a
                jr nc,zx0b_literals

zx0b_new:       inc c                   ; the high part of a new distance
                jr zx0b_high
zx0b_high_bit:  add a,a
                rl c
zx0b_high:      add a,a
                jr nz,zx0b_high_go
                ld a,(hl)
                dec hl
                rla
zx0b_high_go:   jr c,zx0b_high_bit
                inc c
                dec c
                ret z                   ; 256 is the end mark
                dec c
                ld b,c
                ld c,(hl)
                dec hl
                srl b                   ; the bit that falls out starts the length
                rr c
                inc bc
                push bc
                pop ix
                ld bc,1
                jr nc,zx0b_sized
zx0b_size_bit:  add a,a
                rl c
                rl b
                add a,a
                jr nz,zx0b_size_go
                ld a,(hl)
                dec hl
                rla
zx0b_size_go:   jr c,zx0b_size_bit
zx0b_sized:     inc bc
                jr zx0b_copy
