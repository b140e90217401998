; Unpacks a forward ZX0 stream, the format by Einar Saukas.
; Part of retropack. Use, change and ship this routine freely, with no conditions and no credit needed.
;
; In:   HL = the stream, DE = where to unpack it
; Out:  HL and DE point just past what was read and written
; Uses AF, AF', BC, IX and 4 bytes of stack. Runs at any address, with interrupts on.
;
; A holds the control bits still to be read, followed by a 1 that marks their end. They are used in pairs,
; so A can only run dry on the bit that says whether a number goes on.

zx0_version     equ 2                   ; or 1

zx0:            ld ix,-1                ; IX = minus the last distance
                ld bc,0                 ; BC is 0 at the start of every block, as LDIR leaves it
                ld a,128

zx0_literals:   inc c
                jr zx0_count
zx0_count_bit:  add a,a
                rl c
                rl b
zx0_count:      add a,a
                jr nz,zx0_count_go
                ld a,(hl)
                inc hl
                rla
zx0_count_go:   jr nc,zx0_count_bit
                ldir
                add a,a
                jr c,zx0_new

                inc c                   ; a repeat: only a length
                jr zx0_again
zx0_again_bit:  add a,a
                rl c
                rl b
zx0_again:      add a,a
                jr nz,zx0_again_go
                ld a,(hl)
                inc hl
                rla
zx0_again_go:   jr nc,zx0_again_bit

zx0_copy:       push hl
                push ix
                pop hl
                add hl,de
                ldir
                pop hl
                add a,a
                jr nc,zx0_literals

zx0_new:        inc c                   ; the high part of a new distance
                jr zx0_high
zx0_high_bit:   add a,a
                if zx0_version-1
                ccf                     ; version 2 stores these bits inverted
                endif
                rl c
zx0_high:       add a,a
                jr nz,zx0_high_go
                ld a,(hl)
                inc hl
                rla
zx0_high_go:    jr nc,zx0_high_bit
                ex af,af'
                xor a
                sub c
                ret z                   ; 256 is the end mark
                ld b,a
                ex af,af'
                ld c,(hl)
                inc hl
                scf                     ; halve, keeping the sign; the bit that falls out starts the length
                rr b
                rr c
                push bc
                pop ix
                ld bc,1
                jr c,zx0_sized
zx0_size_bit:   add a,a
                rl c
                rl b
                add a,a
                jr nz,zx0_size_go
                ld a,(hl)
                inc hl
                rla
zx0_size_go:    jr nc,zx0_size_bit
zx0_sized:      inc bc
                jr zx0_copy
