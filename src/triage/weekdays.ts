const isWeekend = (day: Date) => day.getDay() === 0 || day.getDay() === 6

/** The time at which `durationMs` will have passed since `start`, with weekends of the local time zone not counted. */
export function afterWeekdayTime(start: number, durationMs: number): number {
  let [at, left] = [start, durationMs]
  for (;;) {
    const day = new Date(at)
    const midnight = new Date(day.getFullYear(), day.getMonth(), day.getDate() + 1).getTime()
    if (!isWeekend(day)) {
      if (at + left < midnight) return at + left
      left -= midnight - at
    }
    at = midnight
  }
}
