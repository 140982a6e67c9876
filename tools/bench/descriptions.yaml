# Model-written descriptions of device models, with a recipe for each. The figures are facts from rtl_433's decoders and
# its pulse analyser. `tuning` texts were used while the reader was made; `plain` and `chatty` ones were not.
# `decoder` is the model's file in rtl_433's source, where it has one to itself.
bresser-3ch:
  decoder: bresser_3ch.c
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
  plain: >
    PWM over OOK with a 750 us bit period. The high time is 250 us for logic 0 and 500 us for logic 1. Packets hold 40
    bits.
  chatty:
    - >
      Picked up one of these Bresser 3-channel thermo/hygro things at a flea market for 3 euros, no base station. It wakes
      up about once a minute on 433.9. Zooming in, each packet kicks off with four fat pulses (750 µs on, 750 µs off), and
      after that it's regular PWM, either 250 on / 500 off or 500 on / 250 off. 40 bits, of which the last byte is just a
      sum. It hammers the same packet out 15 times, so no wonder the batteries only last 6 months.
    - |
      3.2 Radio link
      Parameter              Min   Typ   Max   Unit
      Carrier frequency            433.92      MHz
      Short pulse width      200   250   300   us
      Long pulse width       450   500   550   us
      Bit period                   750         us
      Telegram length              40          bit
      The transmitter is amplitude-shift keyed.
conrad-s3318p:
  decoder: s3318p.c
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
  plain: >
    The S3318P is a pulse-distance sensor. Its spaces measure 1.9 ms (zero) and 3.8 ms (one), and a telegram is 42 bits.
  chatty:
    - |
      /** Conrad S3318P outdoor sensor.
       *
       * Reports every ~50 s. A report is 6 rows of 42 bits, OOK with distance coding:
       * each ~470 us pulse is followed by ~1900 us of silence (0) or ~3800 us (1).
       * The first 2 bits are always zero, then 8 bit id, 2 bit channel, 12 bit
       * temperature in Fahrenheit, 8 bit humidity, 4 bit flags and a 4 bit CRC.
       */
    - >
      Update: I was wrong about it being Manchester, sorry. The highs never change, it's the lows that carry the data. A
      zero keeps the line down for 1.9ms and a one for roughly double that, 3.8ms. I recorded at 250 kHz for 5 minutes and
      got 42 bits every single time.
dsc-security:
  decoder: dsc.c
  recipe: {family: ook, line_code: rz, short_us: 250, sync_pulse_us: 2500, sync_gap_us: 250, bits: 48, repeats: 1}
  tuning:
    - >
      The door contact sends OOK with return-to-zero coding. A packet opens with 2.5 ms of steady carrier. Then come 48
      bits of 500 us each, where a 1 has a 250 us pulse and a 0 has none.
    - >
      RZ-coded OOK transmitter for alarm contacts. The bit cell is 500 us, and the carrier is keyed for 250 us of it to
      send a one. A 2.5 ms preamble precedes the 48-bit word.
  plain: |
    Modulation: OOK, RZ
    Pulse width: 250 us
    Bit length: 500 us
    Packet size: 6 bytes
  chatty:
    - >
      DSC wireless contacts talk on 433 MHz with simple on/off keying. Things start with the carrier held on for 2.5 ms.
      After that, time is cut into 500 µs slots, one per bit, and the coding is return-to-zero: for a one the carrier is up
      during 250 µs of the slot, and for a zero it stays down. A packet is 48 bits and takes 26.5 ms. A heartbeat goes out
      every 64 minutes.
    - >
      This works for my door and window sensors: `rtl_433 -R 0 -X "name=dsc,modulation=OOK_RZ,short=250,long=500,reset=5000,bits=48"`.
      You may have to tune to 433.92M and turn the gain down.
fineoffset-whx080:
  decoder: fineoffset_wh1080.c
  recipe: {family: ook, line_code: pwm, short_us: 544, long_us: 1524, gap_us: 1036, bits: 88, repeats: 1..2, repeat_gap_us: 31000}
  tuning:
    - >
      got my weather station decoded! its plain ASK, short pulses are about 544us and long ones 1524us, always with
      1036us off in between. 88 bits per packet, two packets 31 ms apart, every 48 seconds
    - >
      The outdoor unit reports every 48 s. It signals a one by switching the transmitter on for 544 us and a zero by
      switching it on for 1524 us; in both cases it then rests for 1036 us. One report is 11 bytes.
  plain: >
    In the scope trace the marks come in two sizes, 0.54 ms and 1.52 ms, while the spaces are all 1.04 ms. I make it 88
    bits per transmission.
  chatty:
    - >
      For anybody else with the Maplin/Fine Offset WH1080: the mast sends eleven bytes every 48 seconds (8 bits of that
      are preamble, all ones). It's OOK. Ones are the narrow pulses, I measure 0.54 msec, and zeroes are the wide ones at
      1.52 msec. Whichever it is, the transmitter then stays off for 1.04 msec. Sometimes there's a second copy 31 ms later.
    - |
      Analyzing pulses...
      Total count:   88,  width: 182.10 ms
      Pulse width distribution:
       [ 0] count:   38,  width:  544 us [536;556]
       [ 1] count:   50,  width: 1524 us [1516;1536]
      Gap width distribution:
       [ 0] count:   87,  width: 1036 us [1024;1048]
      Guessing modulation: Pulse Width Modulation with fixed gap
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
  plain: >
    OOK, differential Manchester. The level changes every 1040 us, and for a one also after 520 us. There are 72 bits to
    a message.
  chatty:
    - >
      The Cresta / TFA / Hideki temperature-only sensors all share one scheme. The RF is 433.92 MHz OOK and the line code
      is differential Manchester, so you only ever see two durations, about 520 µs and about 1040 µs. Each byte gets a
      parity bit tacked on, which makes the 8-byte message 72 bits on air. They report every 43 to 45 seconds depending on
      the channel.
    - |
      Modulation ........ ASK (OOK)
      Encoding .......... bi-phase mark
      Data rate ......... 0.96 kbit/s
      Frame length ...... 72 bits
      Range ............. 30 m in open air
      Update interval ... 45 s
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
  plain: >
    The TS04 sends 90-bit frames, on-off keyed and biphase mark coded, at 960 bps.
  chatty:
    - |
      r_device const hideki_ts04 = {
              .name        = "HIDEKI TS04 Temperature, Humidity Sensor",
              .modulation  = OOK_PULSE_DMC,
              .short_width = 520,  // half-bit
              .long_width  = 1040, // whole bit
              .reset_limit = 4000,
              .tolerance   = 240,
      };
      // the thermo/hygro message is 90 bits, parity included
    - >
      Spent the weekend with a logic analyser on the data pin of my TS04. There's an edge every 1.04 ms no matter what,
      and for some bits one more edge halfway, i.e. differential Manchester. The whole frame is 90 bits and is over in
      under 100 ms. The radio part is just a cheap OOK module.
hideki-wind:
  recipe: {family: ook, line_code: differential-manchester, short_us: 520, bits: 126}
  tuning:
    - >
      An anemometer on 433.92 MHz, OOK. The data is biphase mark coded with a bit time of 1.04 ms. With the parity bits,
      a frame comes to 126 bits, of which the last 8 bits are a CRC.
    - >
      Wind data leaves the sensor as an on-off keyed, differential Manchester stream of roughly 960 bit/s. The first 9
      bits are a fixed header, and the complete frame is 126 bits.
  plain: >
    Anemometer: ASK with differential Manchester encoding, short pulses 520 us, long pulses 1040 us, 126 bits.
  chatty:
    - >
      Q: What does the anemometer send? A: The same differential Manchester as the other Hideki sensors, on-off keyed,
      with a clock of roughly 960 Hz. Only the length is different. Whereas the thermometer sends 90 bits, the wind sensor
      sends 126 bits.
    - |
      * Carrier: 433.92 MHz ± 75 kHz, OOK
      * Line code: differential Manchester
      * T (half bit) = 520 µs, 2T = 1040 µs
      * 126 bits per frame (14 bytes, each with a parity bit)
      * One frame every 33 s
maverick-et73x:
  decoder: maverick_et73x.c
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
  plain: >
    My smoker probe does OOK Manchester with a 250 us half-bit, and I get 104 bits out of each packet.
  chatty:
    - >
      So I wanted my ET-732 on the Pi before Thanksgiving. Every 12 sec the probe unit sends the same thing 4x. First
      there's a wake-up of 8 little blips spaced 5ms apart, then the actual data, which is Manchester encoded OOK where
      the short highs and lows are 250uS and the long ones 500uS. That decodes to 13 bytes (26 nibbles).
    - |
      | Field | Value |
      |---|---|
      | Frequency (MHz) | 433.92 |
      | Modulation | OOK, Manchester |
      | Bit rate (bit/s) | 2000 |
      | Message length (bits) | 104 |
      | Repeats | 4 |
nexus-t:
  decoder: nexus.c
  recipe: {family: ook, line_code: ppm, pulse_us: 500, short_us: 1000, long_us: 2000, bits: 36, repeats: 12, repeat_gap_us: 4000}
  tuning:
    - >
      All pulses are 500 µs long. The gap that follows is 1000 µs for a zero and 2000 µs for a one. A message has 36
      bits and is repeated 12 times, with a 4000 µs gap between repeats.
    - >
      Distance coding on an OOK carrier: a mark of about 0.5 ms, followed by a space of 1 ms (0) or 2 ms (1). A space of
      4 ms ends the row. There are 9 nibbles in a row, and 12 rows in a burst.
  plain: >
    The sensor transmits 36 bits using PPM. Each bit is a 500 us pulse followed by either a 1000 us gap or a 2000 us
    gap. The sync gap is 4000 us.
  chatty:
    - >
      These are sold under a dozen names (Nexus, FreeTec, Solight...) and are dead easy to decode. Ignore the pulses, they
      are all about half a millisecond. What you want to time is the pause after each one: ~1000 usec is a 0, ~2000 usec
      is a 1, and when you see ~4000 usec a new packet is starting. You should end up with 36 bits, twelve times over.
    - |
      Protocol timing (all values in microseconds)
      sync:  500 high, 4000 low
      zero:  500 high, 1000 low
      one:   500 high, 2000 low
      36 data bits, MSB first, repeated 12 times
oregon-sl109h:
  decoder: oregon_scientific_sl109h.c
  recipe: {family: ook, line_code: ppm, short_us: 2000, long_us: 4000, bits: 38, repeat_gap_us: 8900}
  tuning:
    - >
      OOK PPM. The information is in the silence after each pulse: 2 ms means 0 and 4 ms means 1. Packets of 38 bits are
      separated by 8.9 ms. They start with a 4 bit checksum and end with an 8 bit id.
    - >
      The SL109H transmits 38-bit readings. Zeros and ones differ only in how long the transmitter stays quiet between
      pulses, 2000 us against 4000 us, and it waits 8900 us before it starts over.
  plain: |
    OOK pulse position
    0 = 2000 us low
    1 = 4000 us low
    38 bits per message
  chatty:
    - >
      Unlike most Oregon Scientific gear the SL109H is not Manchester at all. It is a pulse-position scheme like the cheap
      no-name sensors, with a 2 ms space standing for 0 and a 4 ms space for 1. I see 38 bits: 4 bits checksum, 2 bits
      channel, 8 bits humidity, 12 bits temperature, 4 bits status, 8 bits rolling id. Rows are about 9 ms apart.
    - >
      flex decoder that works for me -> -X n=sl109h,m=OOK_PPM,s=2000,l=4000,g=5000,r=10000,bits>=38 (tested 2 hours, no
      false hits)
oregon-thgr122n:
  recipe: {family: ook, line_code: manchester, short_us: 488, bits: 192, repeats: 2, repeat_gap_us: 10900}
  tuning:
    - >
      On-off keyed Manchester at 1024 bits per second. Every bit is doubled, so the message takes 192 bits on the air.
      It is sent twice, with a pause of 10.9 ms.
    - >
      Version 2.1 sensors use OOK and Manchester coding, with pulses of 488 us and 976 us. Counting the preamble, 192
      bits are on the air, and they are repeated once after 10.9 ms.
  plain: >
    The THGR122N is keyed on and off in Manchester code. The shortest pulse lasts 488 us, and a transmission of 192 bits
    is sent twice.
  chatty:
    - >
      Version 2.1 of the protocol is on-off keyed and Manchester coded with a 1024 Hz clock. Because every data bit is
      sent twice (inverted first), the 96 bits of a THGR122N reading turn into 192 bits over the air. In practice the
      RF pulses come out a bit short, so allow 400 to 600 us for a short interval and 850 to 1100 us for a long one.
    - >
      hi all, new to sdr. my oregon temp sensor shows up every 39 secs as two identical bursts with an 11ms hole between
      them. URH says ASK, and at 1 MS/s I get 488 samples per symbol so 488us. manchester decoding gives me 192 bits per
      burst. does that sound right??
steelmate:
  decoder: steelmate.c
  recipe: {family: fsk, line_code: manchester, short_us: 50, bits: 72}
  tuning:
    - >
      A tyre pressure sensor that sends 9 bytes in FSK. They are Manchester coded, and each half of a bit takes 50
      microseconds.
    - |
      TPMS, 433.92 MHz
      2-FSK, Manchester, 10 kbit/s
      Packet: 72 bits (16 bit sensor ID, 8 bit checksum)
  plain: >
    Frequency-shift keyed tyre sensor. Manchester, 100 us per bit, 72 bits in a burst.
  chatty:
    - >
      The Steelmate valve-cap TPMS sensors aren't OOK like I first assumed but FSK, on 433.92 MHz. The symbols are really
      short, 50 µs, and it takes two of them to make a bit (Manchester). A packet is 9 bytes: 3 bytes of preamble, 2 bytes
      of ID, then pressure, temperature, battery and a checksum. They only transmit when the pressure changes or above
      20 km/h.
    - |
      RF characteristics
      Centre frequency: 433.92 MHz
      Modulation: FSK
      Chip rate: 20 kchip/s (Manchester)
      Output power: 5 dBm
      Frame: 72 bits
      Wake-up time: < 10 ms
tfa-twinplus:
  decoder: tfa_twin_plus_30.3049.c
  recipe: {family: ook, line_code: ppm, short_us: 2000, long_us: 4000, bits: 36, repeat_gap_us: 9000}
  tuning:
    - >
      I decode it with -X 'n=tfa,m=OOK_PPM,s=2000,l=4000,g=6000,r=10000,bits=36'
    - >
      Pulse position modulation is used. The pause after a pulse is 2 ms for a zero bit and 4 ms for a one bit, while 9
      ms marks the start of the next frame. Each frame carries 36 bits.
  plain: >
    ASK. Short blips are followed by 2 ms of silence for a 0, or 4 ms of silence for a 1. The code is 36 bits long, with
    9 ms between repeats.
  chatty:
    - >
      The TFA Twin Plus 30.3049 (also sold by Conrad as KW9010) encodes its bits in the distance between pulses. A short
      distance of 2 ms is read as 0 and a long distance of 4 ms as 1; anything above 6 ms should be treated as the end of
      the 36-bit word. The pulses themselves are around 0.5 ms.
    - >
      Mine gives 36 bit per message, ASK. Timings from my Arduino sketch: HIGH always 480-520us, LOW 1950-2050us for "0",
      LOW 3900-4100us for "1", and LOW 9000us for sync. Sorry for my english.
waveman-switch:
  decoder: waveman.c
  recipe: {family: ook, line_code: pwm, short_us: 357, long_us: 1064, bit_us: 1445, bits: 25, repeat_gap_us: 11500}
  tuning:
    - >
      The remote sends a 25-bit code word while the button is held. Each bit takes 1445 us, and the carrier is on for
      either 357 or 1064 us of it. Code words are 11.5 ms apart.
    - >
      PT2262-style socket remote. Narrow pulse 357us + wide gap 1088us, or wide pulse 1064us + narrow gap 381us. 25 bits
      with the sync bit, then 11.5ms of nothing, over and over.
  plain: >
    A 25 bit OOK code. Long pulses are 1064 us and short pulses 357 us, and a new pulse starts every 1445 us.
  chatty:
    - >
      It's the usual 1:3 remote-socket encoding. The base unit T is 360 µs. A short pulse is 1T on and 3T off, and a long
      pulse is 3T on and 1T off. There are 25 pulses in a code word including the final sync, and the word repeats for as
      long as you keep your thumb on the button.
    - |
      // Waveman wall switch, OOK PWM
      #define SHORT_PULSE_US   357
      #define LONG_PULSE_US    1064
      #define FRAME_GAP_US     11500
      #define NUM_BITS         25
wt0124-pool:
  decoder: wt0124.c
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
  plain: >
    After a 10 ms sync pulse the thermometer sends 49 bits as pulses of 680 us or 1850 us.
  chatty:
    - >
      I finally cracked the floating pool thermometer! Every 30 s or so it turns the carrier on for a whopping 10 ms,
      presumably so the receiver's AGC can settle. The data follows as 49 pulses, where a thin one (680 us) is a 1 and a
      fat one (1850 us) is a 0. Temperature is 12 bits in tenths of a degree.
    - >
      The WT0124 employs pulse-width modulation of an on-off keyed carrier. Pulse durations of 0.68 ms and 1.85 ms
      represent the two logic levels. Each frame comprises 49 bits and is preceded by a synchronisation pulse of 10 ms
      duration. A receiver should time out after 30 ms.
