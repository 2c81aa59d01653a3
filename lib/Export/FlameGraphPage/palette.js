// The colours of the current theme, read from the style sheet.

class Palette {
  constructor() {
    const style = getComputedStyle(document.documentElement);
    const read = name => style.getPropertyValue(`--${name}`).trim();
    for (const name of ["page", "text", "faint", "line", "accent"]) this[name] = read(name);
    this.fading = Number(read("fading"));
    this.tones = {};
    for (const name of ["user", "kernel", "jit", "wait", "unknown", "thread", "match", "same", "slower", "faster"])
      this.tones[name] = read(name).split(" ").map(Number);
  }

  static hsl(hue, saturation, lightness) { return `hsl(${hue} ${saturation}% ${lightness}%)`; }

  // `variation`, from -1 to 1, tells neighbours apart.
  tone(name, faded = false, variation = 0) {
    const [hue, saturation, lightness] = this.tones[name];
    return Palette.hsl(hue + 13 * variation, saturation,
                       lightness + (faded ? this.fading : 0));
  }

  // A function has the same colour in every box and every graph.
  ofFunction(func, inlined) {
    func.variation ??= hashOf(func.name) / 2 ** 31;
    return this.tone(func.kind, inlined, ["thread", "wait"].includes(func.kind) ? 0 : func.variation);
  }

  // `change` runs from -1, faster, to 1, slower.
  ofChange(change) {
    const [hue, saturation, lightness] = this.tones[change > 0 ? "slower" : "faster"];
    const strength = Math.min(1, Math.abs(change));
    if (strength < 0.02) return this.tone("same");
    const [, plainSaturation, plainLightness] = this.tones.same;
    return Palette.hsl(hue, plainSaturation + (saturation - plainSaturation) * Math.sqrt(strength),
                       plainLightness + (lightness - plainLightness) * strength);
  }
}
