import { STATUS_CODES } from 'node:http'
import type { Answer } from './http.ts'

/** Ends a request with an error in YouTrack's format. */
export class Refusal extends Error {
  readonly answer: Answer

  constructor(status: number, description: string, error = STATUS_CODES[status]) {
    super(description)
    this.answer = { status, body: { error, error_description: description } }
  }
}

export function found<Entity>(entity: Entity | undefined, id: string): Entity {
  if (entity === undefined) throw new Refusal(404, `Entity with id ${id} not found`)
  return entity
}
