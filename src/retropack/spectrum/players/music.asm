; Plays a tune at every interrupt of tape.asm, which includes this file.
; Part of retropack. Use, change and ship this routine freely, with no conditions and no credit needed.

; The interrupt jumps here from tick_end, with AF, BC and HL on the stack.

music:          push de
                call music_page
music_tick:     call psg                ; or module_tick
                ld a,(bank)
                call music_port
                pop de
                pop hl
                pop bc
                pop af
                ei
                ret

music_page:     ld a,(music_bank)
music_port:     ld bc,shown
                push hl
                ld l,a
                ld a,(bc)
                or l
                pop hl
                ld bc,PORT
                out (c),a
                ret

music_bank:     defb ROM                ; port 7FFD's value for the bank that holds the tune

; A tune from a .psg file is a series of tokens:
;   00mmmmmm mmmmmmmm  one tick: a value follows for each register whose bit is set, register 0 lowest
;   01nnnnnn           n+1 ticks in which nothing changes
;   10nnnnnn lo hi     n+1 tokens of those two kinds again, from this far past the end of this one (a negative number)
;   11000000 lo hi p   go on at this address, in the bank that port value p selects

psg:            ld hl,psg_quiet
                dec (hl)
                ret nz
                inc (hl)
                ld hl,(psg_at)
psg_token:      ld a,(hl)
                inc hl
                cp 128
                jr c,psg_plain
                ld e,(hl)
                inc hl
                ld d,(hl)
                inc hl
                cp 192
                jr z,psg_jump
                sub 127
                ld (psg_left),a
                ld (psg_back),hl
                add hl,de
                jr psg_token
psg_jump:       ld a,(hl)
                ld (music_bank),a
                call music_port
                ex de,hl
                jr psg_token

psg_plain:      cp 64
                jr c,psg_write
                sub 63
                ld (psg_quiet),a
                jr psg_done
psg_write:      ld d,a
                ld e,(hl)
                inc hl
                xor a
                ld c,253
psg_register:   srl d
                rr e
                jr nc,psg_same
                ld b,255
                out (c),a
                ld b,192                ; OUTI counts B down first, to BF
                outi
psg_same:       inc a
                cp 14
                jr nz,psg_register
psg_done:       ld a,(psg_left)
                or a
                jr z,psg_store
                dec a
                ld (psg_left),a
                jr nz,psg_store
                ld hl,(psg_back)
psg_store:      ld (psg_at),hl
                ret

psg_stop:       di
                ld hl,psg_silence
                ld a,7                  ; registers 8 to 10, the volumes
                call psg_write
                jp finish

psg_silence:    defb 0,0,0,0
psg_at:         defw 0
psg_back:       defw 0                  ; where to go on after tokens that are played again
psg_left:       defb 0                  ; and how many of them are left
psg_quiet:      defb 1                  ; ticks until the next token

; A module brings its own player, which may use every register. It gets a stack of its own.

module:         call music_page         ; in place of play_go
                xor a
                call module_call
                ld a,ROM
                call music_port
                ei
                jp again

module_stop:    di
                call music_page
                ld a,8
                call module_call
                jp finish

module_tick:    ld a,5
module_call:    ld (module_sp),sp       ; A = the entry's offset
                ld sp,module_stack
                push ix
                push iy
                exx
                ex af,af'
                push af
                push bc
                push de
                push hl
                ex af,af'
                ld hl,(module_address)
                ld e,a
                ld d,0
                add hl,de
                call module_jump
                di
                pop hl
                pop de
                pop bc
                pop af
                ex af,af'
                exx
                pop iy
                pop ix
                ld sp,(module_sp)
                ret

module_jump:    jp (hl)

module_address: defw 0
module_sp:      defw 0
                defs 160
module_stack:
