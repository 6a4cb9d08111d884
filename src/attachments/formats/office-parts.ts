// An Office file is a zip archive of parts, most of them XML.
import { strFromU8, unzipSync } from 'fflate'
import { DomUtils, parseDocument } from 'htmlparser2'

export const unpack = (bytes: Buffer, isWanted: (path: string) => boolean) =>
  Object.entries(unzipSync(bytes, { filter: ({ name }) => isWanted(name) }))

export const parseXml = (part: Uint8Array) => parseDocument(strFromU8(part), { xmlMode: true })

/** The attributes of each element of this name in one part, whatever its namespace. */
export const attributesOf = (bytes: Buffer, path: string, element: string) =>
  unpack(bytes, (each) => each === path)
    .flatMap(([, part]) => DomUtils.getElementsByTagName((tag) => tag.split(':').at(-1) === element, parseXml(part)))
    .map(({ attribs }) => attribs)
