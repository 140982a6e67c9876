"""A packet's coding as a specification for rtl_433's flex decoder."""

from llmaug_edge.core.packet import DIFFERENTIAL, MANCHESTER, NRZ, PPM, PWM, RZ, Packet

# rtl_433 slices FSK in these three ways alone.
_MODULATIONS = {
    "ook": {PWM: "OOK_PWM", PPM: "OOK_PPM", MANCHESTER: "OOK_MC_ZEROBIT", DIFFERENTIAL: "OOK_DMC", NRZ: "OOK_PCM"}
    | {RZ: "OOK_PCM"},
    "fsk": {PWM: "FSK_PWM", MANCHESTER: "FSK_MC_ZEROBIT", NRZ: "FSK_PCM"},
}


def flex_spec(packet: Packet, name: str = "device") -> str | None:
    """What follows `rtl_433 -X`. None if rtl_433 has no slicer for it."""
    coding, modulation = packet.coding, _MODULATIONS[packet.family].get(packet.coding.line_code)
    unit_s, short, long = coding.unit_s, coding.short, coding.long
    # One message takes in all its repeats, if the code has a way to end a row short of that.
    rows = {"g": coding.gap_s, "r": 1.2 * max(coding.gap_s, packet.pause_s or 0)}
    times_s = {
        PWM: {"s": short.mark_s, "l": long.mark_s, "y": coding.sync_s} | rows,
        PPM: {"s": short.space_s, "l": long.space_s} | rows,
        MANCHESTER: {"s": unit_s, "r": coding.gap_s},
        DIFFERENTIAL: {"s": unit_s, "l": 2 * unit_s, "t": unit_s / 2, "r": coding.gap_s + unit_s / 2},
        NRZ: {"s": unit_s, "l": unit_s, "r": coding.gap_s},
        RZ: {"s": short.mark_s, "l": short.period_s, "t": 0.45 * short.period_s, "r": coding.gap_s},
    }[coding.line_code]
    timings = ",".join(f"{key}={seconds * 1e6:.0f}" for key, seconds in times_s.items() if seconds)
    return modulation and f"n={name},m={modulation},{timings},bits>={len(packet.message) - 1}"
