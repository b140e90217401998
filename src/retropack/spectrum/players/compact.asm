; Draws one frame of a zx-delta animation in the compact dialect, version 1.
; Part of retropack. Use, change and ship this routine freely, with no conditions and no credit needed.
;
; Call compact with the addresses poked into its first two instructions, or compact_draw with
;       HL = the delta, DE = the screen
; Out:  BC = the address of the next delta
; Uses AF, DE, HL and 2 bytes of stack. Runs at any address, with interrupts on.

compact:        ld hl,0                 ; bytes 1-2: the delta
                ld de,16384             ; bytes 4-5: the screen
compact_draw:   jr compact_next

compact_page1:  inc d
                jr compact_put1
compact_one:    add a,e                 ; 00-7F: skip, write 1. Most opcodes go round this short loop
                ld e,a
                jr c,compact_page1
compact_put1:   ldi
compact_next:   ld a,(hl)
                inc hl
                cp 128
                jr c,compact_one

                sub 192
                jr nc,compact_three
                and 63                  ; 80-BF: skip, write 2
                add a,e
                ld e,a
                jr c,compact_page2
compact_put2:   ldi
                jr compact_put1
compact_page2:  inc d
                jr compact_put2

compact_three:  sub 16
                jr nc,compact_run
                and 15                  ; C0-CF: skip, write 3
                add a,e
                ld e,a
                jr c,compact_page3
compact_put3:   ldi
                ldi
                jr compact_put1
compact_page3:  inc d
                jr compact_put3

compact_run:    ld b,0
                sub 16
                jr nc,compact_repeat
                add a,20                ; D0-DF: write 4 to 19
                ld c,a
compact_copy:   ldir
                jr compact_next

compact_repeat: sub 16
                jr nc,compact_hop
                add a,17                ; E0-EF: repeat 1 to 16
                ld c,a
compact_fill:   push hl
                ld h,d
                ld l,e
                dec hl
                ldir
                pop hl
                jr compact_next

compact_hop:    sub 12
                jr nc,compact_long
                add a,13                ; F0-FB: skip 1 to 12 times 64
                rrca
                rrca
                ld b,a
                and 192
                ld c,a
                xor b
                ld b,a
compact_move:   ex de,hl
                add hl,bc
                ex de,hl
                jr compact_next

compact_long:   cp 3
                jr z,compact_end
                ld c,(hl)
                inc hl
                cp 2
                jr z,compact_far
                inc bc
                rra
                jr nc,compact_copy      ; FC: write 1 to 256
                jr compact_fill         ; FD: repeat 1 to 256
compact_far:    ld b,(hl)               ; FE: skip any distance
                inc hl
                jr compact_move

compact_end:    ld b,h                  ; FF
                ld c,l
                ret
