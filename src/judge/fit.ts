import { UNREAD } from '../triage/index.ts'
import type { Material } from './context/index.ts'
import type { ContextItem } from './context/source.ts'

/** The issue's own text and screenshots must fit whole. The rest takes the room that is left, or is named as unread. */
export async function whatFits(material: Material, fits: (shown: Material) => Promise<boolean>): Promise<Material> {
  if (await fits(material)) return material
  const codeNames = material.code?.codebase.commits.map(({ repository }) => UNREAD.repository + repository) ?? []
  const showing = (chosen: ContextItem[], code: Material['code']): Material => ({
    ...material,
    code,
    items: material.items.filter((item) => chosen.includes(item)),
    unread: [
      ...material.unread,
      ...(code ? [] : codeNames),
      ...material.items.filter((item) => !chosen.includes(item)).map(({ name }) => name),
    ],
  })

  const chosen = material.items.filter(({ required }) => required)
  const code = material.code && (await fits(showing(chosen, material.code))) ? material.code : null
  for (const item of material.items.filter(({ required }) => !required)) {
    if (await fits(showing([...chosen, item], code))) chosen.push(item)
  }
  return showing(chosen, code)
}
