# Model-written descriptions of device models, with a recipe for each. The figures are facts from rtl_433's decoders and
# its pulse analyser. `tuning` texts were used while the reader was made; `held` ones were not.
bresser-3ch:
  recipe: {family: ook, line_code: pwm, short_us: 250, long_us: 500, bit_us: 750, sync_pulse_us: 750, sync_gap_us: 750, sync_pulses: 4, bits: 40, repeats: 15}
  tuning:
    - >
      This thermo-hygrometer uses on-off keying. A 0 is a 250 us pulse and a 500 us gap, and a 1 is a 500 us pulse and a
      250 us gap. Before each message come four sync pulses of 750 us. The message is 40 bits long and is sent 15 times.
    - |
      | Item | Value |
      | Keying | ASK, pulse width coded |
      | Logic 0 | 0.25 ms on, 0.5 ms off |
      | Logic 1 | 0.5 ms on, 0.25 ms off |
      | Telegram | 5 bytes, 15 copies |
  held: >
    PWM over OOK with a 750 us bit period. The high time is 250 us for logic 0 and 500 us for logic 1. Packets hold 40
    bits.
conrad-s3318p:
  recipe: {family: ook, line_code: ppm, short_us: 1900, long_us: 3800, bits: 42, repeats: 6}
  tuning:
    - |
      Modulation: OOK, pulse distance
      Gap for 0: 1.9 ms
      Gap for 1: 3.8 ms
      Frame: 42 bits, 6 repeats
      Interval: 50 s
    - >
      Had a look at the outdoor unit in Audacity. It just blips the carrier and then waits, either about 1900
      microseconds or about 3800 microseconds. I count 42 bits, and the whole lot goes out six times.
  held: >
    The S3318P is a pulse-distance sensor. Its spaces measure 1.9 ms (zero) and 3.8 ms (one), and a telegram is 42 bits.
dsc-security:
  recipe: {family: ook, line_code: rz, short_us: 250, sync_pulse_us: 2500, sync_gap_us: 250, bits: 48, repeats: 1}
  tuning:
    - >
      The door contact sends OOK with return-to-zero coding. A packet opens with 2.5 ms of steady carrier. Then come 48
      bits of 500 us each, where a 1 has a 250 us pulse and a 0 has none.
    - >
      RZ-coded OOK transmitter for alarm contacts. The bit cell is 500 us, and the carrier is keyed for 250 us of it to
      send a one. A 2.5 ms preamble precedes the 48-bit word.
  held: |
    Modulation: OOK, RZ
    Pulse width: 250 us
    Bit length: 500 us
    Packet size: 6 bytes
fineoffset-whx080:
  recipe: {family: ook, line_code: pwm, short_us: 544, long_us: 1524, gap_us: 1036, bits: 88, repeats: 1..2, repeat_gap_us: 31000}
  tuning:
    - >
      got my weather station decoded! its plain ASK, short pulses are about 544us and long ones 1524us, always with
      1036us off in between. 88 bits per packet, two packets 31 ms apart, every 48 seconds
    - >
      The outdoor unit reports every 48 s. It signals a one by switching the transmitter on for 544 us and a zero by
      switching it on for 1524 us; in both cases it then rests for 1036 us. One report is 11 bytes.
  held: >
    In the scope trace the marks come in two sizes, 0.54 ms and 1.52 ms, while the spaces are all 1.04 ms. I make it 88
    bits per transmission.
hideki-temperature:
  recipe: {family: ook, line_code: differential-manchester, short_us: 520, bits: 72}
  tuning:
    - >
      The sensor sends 72 bits by on-off keying in differential Manchester code. A half-bit is 520 us and a whole bit
      1040 us.
    - |
      Hideki thermometer
      Modulation: OOK
      Coding: differential Manchester
      Half-bit: 520 µs
      Length: 72 bits including parity
  held: >
    OOK, differential Manchester. The level changes every 1040 us, and for a one also after 520 us. There are 72 bits to
    a message.
hideki-ts04:
  recipe: {family: ook, line_code: differential-manchester, short_us: 520, bits: 90}
  tuning:
    - |
      modulation = OOK_PULSE_DMC
      short_width = 520
      long_width = 1040
      reset_limit = 4000
      bits = 90
    - >
      anyone know this one? 433 MHz ASK, looks like differential manchester, the narrow bits of the waveform are ~0.52ms
      and the wide ones ~1.04ms, 90 bits in all
  held: >
    The TS04 sends 90-bit frames, on-off keyed and biphase mark coded, at 960 bps.
hideki-wind:
  recipe: {family: ook, line_code: differential-manchester, short_us: 520, bits: 126}
  tuning:
    - >
      An anemometer on 433.92 MHz, OOK. The data is biphase mark coded with a bit time of 1.04 ms. With the parity bits,
      a frame comes to 126 bits, of which the last 8 bits are a CRC.
    - >
      Wind data leaves the sensor as an on-off keyed, differential Manchester stream of roughly 960 bit/s. The first 9
      bits are a fixed header, and the complete frame is 126 bits.
  held: >
    Anemometer: ASK with differential Manchester encoding, short pulses 520 us, long pulses 1040 us, 126 bits.
maverick-et73x:
  recipe: {family: ook, line_code: manchester, short_us: 250, sync_pulse_us: 230, sync_gap_us: 5000, sync_pulses: 8, bits: 104, repeats: 4}
  tuning:
    - >
      The barbecue thermometer keys its carrier on and off, Manchester coded at 2000 bps. Every 12 seconds it sends a
      104-bit message four times. Each is led in by 8 pulses, 230 us wide and 5 ms apart.
    - |
      modulation = OOK_PULSE_MANCHESTER_ZEROBIT
      short_width = 230
      reset_limit = 4000
      A row must have 104 bits.
  held: >
    My smoker probe does OOK Manchester with a 250 us half-bit, and I get 104 bits out of each packet.
nexus-t:
  recipe: {family: ook, line_code: ppm, pulse_us: 500, short_us: 1000, long_us: 2000, bits: 36, repeats: 12, repeat_gap_us: 4000}
  tuning:
    - >
      All pulses are 500 µs long. The gap that follows is 1000 µs for a zero and 2000 µs for a one. A message has 36
      bits and is repeated 12 times, with a 4000 µs gap between repeats.
    - >
      Distance coding on an OOK carrier: a mark of about 0.5 ms, followed by a space of 1 ms (0) or 2 ms (1). A space of
      4 ms ends the row. There are 9 nibbles in a row, and 12 rows in a burst.
  held: >
    The sensor transmits 36 bits using PPM. Each bit is a 500 us pulse followed by either a 1000 us gap or a 2000 us
    gap. The sync gap is 4000 us.
oregon-sl109h:
  recipe: {family: ook, line_code: ppm, short_us: 2000, long_us: 4000, bits: 38, repeat_gap_us: 8900}
  tuning:
    - >
      OOK PPM. The information is in the silence after each pulse: 2 ms means 0 and 4 ms means 1. Packets of 38 bits are
      separated by 8.9 ms. They start with a 4 bit checksum and end with an 8 bit id.
    - >
      The SL109H transmits 38-bit readings. Zeros and ones differ only in how long the transmitter stays quiet between
      pulses, 2000 us against 4000 us, and it waits 8900 us before it starts over.
  held: |
    OOK pulse position
    0 = 2000 us low
    1 = 4000 us low
    38 bits per message
oregon-thgr122n:
  recipe: {family: ook, line_code: manchester, short_us: 488, bits: 192, repeats: 2, repeat_gap_us: 10900}
  tuning:
    - >
      On-off keyed Manchester at 1024 bits per second. Every bit is doubled, so the message takes 192 bits on the air.
      It is sent twice, with a pause of 10.9 ms.
    - >
      Version 2.1 sensors use OOK and Manchester coding, with pulses of 488 us and 976 us. Counting the preamble, 192
      bits are on the air, and they are repeated once after 10.9 ms.
  held: >
    The THGR122N is keyed on and off in Manchester code. The shortest pulse lasts 488 us, and a transmission of 192 bits
    is sent twice.
steelmate:
  recipe: {family: fsk, line_code: manchester, short_us: 50, bits: 72}
  tuning:
    - >
      A tyre pressure sensor that sends 9 bytes in FSK. They are Manchester coded, and each half of a bit takes 50
      microseconds.
    - |
      TPMS, 433.92 MHz
      2-FSK, Manchester, 10 kbit/s
      Packet: 72 bits (16 bit sensor ID, 8 bit checksum)
  held: >
    Frequency-shift keyed tyre sensor. Manchester, 100 us per bit, 72 bits in a burst.
tfa-twinplus:
  recipe: {family: ook, line_code: ppm, short_us: 2000, long_us: 4000, bits: 36, repeat_gap_us: 9000}
  tuning:
    - >
      I decode it with -X 'n=tfa,m=OOK_PPM,s=2000,l=4000,g=6000,r=10000,bits=36'
    - >
      Pulse position modulation is used. The pause after a pulse is 2 ms for a zero bit and 4 ms for a one bit, while 9
      ms marks the start of the next frame. Each frame carries 36 bits.
  held: >
    ASK. Short blips are followed by 2 ms of silence for a 0, or 4 ms of silence for a 1. The code is 36 bits long, with
    9 ms between repeats.
waveman-switch:
  recipe: {family: ook, line_code: pwm, short_us: 357, long_us: 1064, bit_us: 1445, bits: 25, repeat_gap_us: 11500}
  tuning:
    - >
      The remote sends a 25-bit code word while the button is held. Each bit takes 1445 us, and the carrier is on for
      either 357 or 1064 us of it. Code words are 11.5 ms apart.
    - >
      PT2262-style socket remote. Narrow pulse 357us + wide gap 1088us, or wide pulse 1064us + narrow gap 381us. 25 bits
      with the sync bit, then 11.5ms of nothing, over and over.
  held: >
    A 25 bit OOK code. Long pulses are 1064 us and short pulses 357 us, and a new pulse starts every 1445 us.
wt0124-pool:
  recipe: {family: ook, line_code: pwm, short_us: 680, long_us: 1850, sync_pulse_us: 10000, bits: 49}
  tuning:
    - |
      Pool thermometer, OOK/PWM
      - sync pulse 10 ms
      - short pulse 680 us
      - long pulse 1850 us
      - 49 bits per row
    - >
      My pool thermometer decodes with rtl_433 -X 'n=pool,m=OOK_PWM,s=680,l=1850,y=10000,g=4000,r=30000', and every row
      has 49 bits.
  held: >
    After a 10 ms sync pulse the thermometer sends 49 bits as pulses of 680 us or 1850 us.
