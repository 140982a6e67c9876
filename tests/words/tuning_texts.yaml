# Model-written descriptions of made-up devices, each with what it says. The reader was tuned on these.
- says: {line_code: ppm, pulse_us: 450, short_us: 1950, long_us: 3900, bits: 37}
  text: >
    Right, after three evenings of squinting at Audacity I think I have the fridge sensor figured out. It's ASK on 433.
    Every spike is the same, 450 microseconds give or take. The info is in how long it waits before the next spike:
    1950 us for a zero, 3900 us for a one. There's a much longer wait of 8.8 ms after 37 bits and then it all starts
    again, 7 times in total. It does this every 35 seconds.
- says: {line_code: pwm, short_us: 320, long_us: 960, bit_us: 1280, bits: 24}
  text: >
    Looks like a bog-standard learning-code remote. The oscillator resistor gives it a time base of t = 320 us. A zero
    is high for 1t and low for 3t, a one is high for 3t and low for 1t. The 24-bit code (20 bit address, 4 bit key)
    follows a sync of 1t high and 31t low.
- says: {line_code: manchester, short_us: 120, bits: 68}
  text: >
    I first thought this was PWM but it isn't. It's Manchester, on-off keyed, and the narrowest thing in the capture is
    120 us (the wider ones are 240 us). You get 17 nibbles out of it, of which 28 bits are the id.
- says: {family: fsk, line_code: nrz, short_us: 58, bits: 80}
  text: |
    The outdoor unit has an FSK module, tuned to 868.3 MHz with a deviation of 45 kHz.
    - bit width: 58 µs (17.24 kbps), NRZ
    - preamble: 24 bits of 1010...
    - sync word: 0x2dd4
    - payload: 10 bytes, the last being a CRC-8
    It reports every 16 s and is on the air for about 7 ms.
- says: {line_code: pwm, short_us: 400, long_us: 1200, bits: 52}
  text: |
    Symbol   Description          Min    Typ    Max    Units
    tS       Short high time      0.35   0.40   0.45   ms
    tL       Long high time       1.10   1.20   1.30   ms
    tG       Guard time           14     15.6   17     ms
    A code word has 52 bits. The output drives an OOK transmitter.
- says: {line_code: ppm, pulse_us: 260, short_us: 270, long_us: 1300, bits: 64}
  text: |
    const int HIGH_TIME = 260;    // microseconds
    const int SHORT_LOW = 270;
    const int LONG_LOW  = 1300;
    const int LATCH_LOW = 2650;
    const int MSG_BITS  = 64;
    // ASK transmitter on pin 10, send everything 5 times
- says: {line_code: pwm, short_us: 208, long_us: 417, bit_us: 625, bits: 40}
  text: >
    A transmission takes about 380 ms and consists of 12 identical packets. Each has a lead-in of four 833 us marks and
    833 us spaces. In the 40 bits that follow, the period is fixed at 625 us, and the duty cycle carries the value: 417
    us up and 208 us down is a one, 208 us up and 417 us down is a zero.
- says: {line_code: ppm, short_us: 1000, long_us: 2000, bits: 28}
  text: >
    has anybody seen this before? neighbour's thermometer i think. rtl_433 -A guesses pulse position and suggests
    -X 'n=name,m=OOK_PPM,s=1000,l=2000,g=2100,r=3900' and then i get rows like {28}5a0e31c, 8 of them
- says: {line_code: pwm, short_us: 500, long_us: 1500, gap_us: 1000, bits: 48}
  text: |
    Detected OOK package
    Total count:   48,  width: 97.52 ms
    Pulse width distribution:
     [ 0] count:   21,  width:  500 us [488;512]
     [ 1] count:   27,  width: 1500 us [1484;1512]
    Gap width distribution:
     [ 0] count:   47,  width: 1000 us [980;1016]
    Pulse period distribution:
     [ 0] count:   21,  width: 1500 us [1484;1516]
     [ 1] count:   26,  width: 2500 us [2480;2520]
    Level estimates [high, low]:  15890,     22
    RSSI: -0.1 dB SNR: 28.6 dB Noise: -28.7 dB
- says: {family: fsk, line_code: manchester, short_us: 52, bits: 64}
  text: |
    /* Tyre sensor, seen on 315 MHz and 433.92 MHz.
       FSK, 8 byte Manchester encoded packet with a simple checksum: 32 bit id, 8 bit pressure,
       8 bit temperature, 8 bit flags. Sent 4 times, and every 6 hours when parked. */
        .modulation  = FSK_PULSE_PCM,
        .short_width = 52,
        .long_width  = 52,
        .reset_limit = 150,
- says: {line_code: ppm, pulse_us: 560, short_us: 560, long_us: 1690, bits: 32}
  text: >
    It is basically the NEC infrared format moved onto a radio carrier. There's a 9 ms leader and a 4.5 ms pause, and
    then 32 bits. Each one starts with a burst of 560 µs. If 560 µs of quiet follow, that's a 0; if it is 1690 µs, that's a 1.
    While the key is held the frame is sent again after 40 ms.
- says: {line_code: pwm, short_us: 300, long_us: 600, bits: 12}
  text: >
    The gate opener uses 12 DIP switches, so just 12 bits. It keys the carrier with pulses of 300 us, and others that
    are twice as long. Between words it stays silent for 11 ms.
- says: {line_code: manchester, short_us: 500, bits: 48}
  text: >
    According to the FCC filing the unit transmits on 433.92 MHz for no more than 200 ms in any 53 s period, using ASK at
    a data rate of 1000 bps. Each bit has a transition in its middle, rising for zero and falling for one. The packet is
    six bytes long and goes out three times back to back.
- says: {line_code: ppm, pulse_us: 500, short_us: 2000, long_us: 4000, bits: 40}
  text: |
    | Element | High (ms) | Low (ms) |
    |---------|-----------|----------|
    | Start   | 0.5       | 8.0      |
    | Bit 0   | 0.5       | 2.0      |
    | Bit 1   | 0.5       | 4.0      |

    Forty bits make a frame. The modulation is OOK.
- says: {line_code: pwm, short_us: 840, long_us: 2070, bit_us: 2870, bits: 56}
  text: |
    Meat thermometer, notes so far:
    * 56 bit PWM
    * narrow = 840 us on + 2030 us off
    * wide = 2070 us on + 800 us off
    * sync = 6600 us on + 4080 us off
    * 8 repeats with nothing between them
    * temperature is 16 bit, in tenths of a degree
- says: {line_code: ppm, pulse_us: 220, short_us: 520, long_us: 880, bits: 39}
  text: >
    My lightning detector starts off with four sync pulses (1600us high, 1560us low). Then there are 39 data bits.
    Those all have a 220us high part, and the low part that comes after is either short (520us) or long (880us). I
    haven't worked out the checksum yet, any help appreciated!
- says: {line_code: manchester, short_us: 245, bits: 96}
  text: >
    Manchester, OOK. Measured on a scope: short highs and lows run from 220 to 270 µs, long ones from 460 to 520 µs. A
    frame has 96 bits, including a 16-bit preamble, and lasts 47 ms. Sampling every 20 µs on the Arduino was good enough.
- says: {line_code: pwm, short_us: 368, long_us: 1464, gap_us: 1336, bits: 42}
  text: >
    Each bit begins with the transmitter off for 1336 us. It is then switched on, briefly (368 us) for a 1 or rather
    longer (1464 us) for a 0. After 42 such bits there is a break of 15 ms, and the message is repeated.
- says: {family: fsk, line_code: nrz, symbol_rate_hz: 9600, bits: 128}
  text: |
    Radio: CC1101
    Modulation format: 2-FSK
    Data rate [kBaud]: 9.6
    Deviation [kHz]: 25
    RX filter bandwidth [kHz]: 203
    Manchester: disabled
    Packet length [bytes]: 16
- says: {line_code: ppm, pulse_us: 400, short_us: 1700, long_us: 2800, bits: 20}
  text: >
    A '0' is sent as 400 uS of carrier + 1700 uS without, a '1' as 400 uS of carrier + 2800 uS without. One press of the
    button gives seven transmissions of 20 bits, approx 6000 uS apart.
- says: {line_code: pwm, short_us: 250, long_us: 750, bits: 33}
  text: |
    decoder {
        name=doorbell,
        modulation=OOK_PWM,
        short=250,
        long=750,
        gap=900,
        reset=8000,
        tolerance=100,
        bits=33,
        repeats>=3,
    }
- says: {line_code: ppm, pulse_us: 500, short_us: 1000, long_us: 3000, bits: 44}
  text: >
    I timed from one rising edge to the next, as that is what the interrupt gives me. A zero has a period of 1.5 ms and a
    one a period of 3.5 ms. The pulse is always 0.5 ms. OOK, 44 bits.
- says: {line_code: differential-manchester, short_us: 1000, bits: 36}
  text: >
    The level sensor is on-off keyed, with a bit clock of 2 ms. It is biphase mark: the level flips at each clock, and
    flips again after 1 ms if the bit is a one. All 36 bits take 72 ms.
- says: {line_code: pwm, short_us: 450, long_us: 970, bit_us: 1340, bits: 21}
  text: |
    start pulse 576 us
    zero: gap 375 us pulse 970 us
    one: gap 880 us pulse 450 us
    21 bits, ASK, 304 MHz
- says: {line_code: ppm, pulse_us: 490, short_us: 980, long_us: 1950, bits: 36}
  text: >
    Sampled at 250 kS/s. The pulses are 122 samples wide, and the gaps are either 245 or 488 samples. I count 36 bits in
    a row and 10 rows. Amplitude keyed, I think.
- says: {line_code: pwm, short_us: 600, long_us: 1800, bits: 66}
  text: >
    Unlike the older FSK version, the 2019 fob is plain OOK. Pulse width keying, with marks of 0.6 or 1.8 milliseconds.
    The rolling code takes 32 bits, the serial number 28 bits and the buttons and status the other 6 bits, so 66 bits
    altogether. Range is about 50 m and the CR2032 lasts two years.
- says: {line_code: rz, short_us: 400, bits: 32}
  text: >
    The smoke alarm sends 4 bytes in return-to-zero form at 1250 bit/s, so a bit lasts 800 us. Ones are 400 us pulses,
    and zeros are simply left out. OOK on 345 MHz.
- says: {family: fsk, line_code: pwm, short_us: 64, long_us: 136, bits: 64}
  text: >
    The energy monitor is an odd one: FSK, but with pulse width coding on top. After a 500 us sync you get 8 bytes, where
    64 us on the upper tone is a 0 and 136 us is a 1. It updates every 6, 12 or 18 seconds.
- says: {line_code: ppm, pulse_us: 500, short_us: 1500, long_us: 3000, bits: 41}
  text: >
    Timings, in µs: pulse 500, short gap 1500, long gap 3000, gap between packets 7000. Packet length is 41 bits. It
    is the same on-off keyed scheme as my rain gauge, only that one is slower.
- says: {line_code: pwm, short_us: 1000, long_us: 2000, bit_us: 3000, bits: 13}
  text: >
    Garage door, 27 MHz, AM. Think of each bit as three slots of one millisecond. The carrier is on for 1 ms to send a
    one and for 2 ms to send a zero, and off for the rest of the 3 ms. 13 pulses make up the code, then 36 ms of dead air.
- says: {line_code: ppm, pulse_us: 600, short_us: 1200, long_us: 2400, bits: 32}
  text: >
    The receiver expects marks of 600 ± 100 µs. It reads a space of 1200 ± 200 µs as logic 0 and a space of 2400 ± 200 µs as
    logic 1, and discards the frame if any space exceeds 3000 µs. A valid frame contains exactly 32 data bits.
- says: {line_code: manchester, short_us: 640, bits: 56}
  text: >
    The blinds use ASK on 433.42 MHz. A frame starts with a wake-up pulse of 9.4 ms, 2 hardware syncs of 2560 us high and
    2560 us low, and a software sync of 4550 us. Then come 56 bits, Manchester coded with a symbol width of 1280 us. The
    inter-frame gap is 30 ms.
- says: {line_code: pwm, short_us: 350, long_us: 1050, bits: 25}
  text: >
    rc-switch prints "Received 5393 / 24bit Protocol: 1" with a pulse length of 350 microseconds. So the short pulses are
    350 microseconds and the long pulses three times that.
- says: {line_code: ppm, short_us: 2100, long_us: 4150, bits: 32}
  text: >
    Distance coded. Short distance 2100 us, long distance 4150 us, packet distance 9100 us. Data layout is
    IIIIIIII BXCCTTTT TTTTTTTT HHHHHHHH, which is 8 bit id, 4 bit flags, 12 bit temperature and 8 bit humidity for a total of 32.
