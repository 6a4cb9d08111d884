import { messageOf } from '../lib/errors.ts'
import { oneLine } from '../lib/text.ts'
import { GitError, UnreadableRepository } from './mirror-command.ts'

const LONGEST_QUOTE = 300

/** The cause and the remedy of a failed fetch. */
export function explainFetchError(error: unknown, branch: string | undefined, hasToken: boolean): string {
  if (error instanceof UnreadableRepository) return error.message
  const printed = messageOf(error)
  if (!(error instanceof GitError)) return `Its mirror cannot be written. Check the rights to dataDir. (${printed})`
  const says = (pattern: RegExp) => pattern.test(printed)
  if (says(/couldn't find remote ref/)) {
    return branch
      ? `It has no branch "${branch}". Correct repository.branch.`
      : 'It has no commit on its default branch. Push one, or set repository.branch.'
  }
  if (says(/Authentication failed|could not read (Username|Password)|returned error: 40[13]/)) {
    return hasToken
      ? 'The server refused GIT_TOKEN. Give a current token that may read this repository, and check repository.url.'
      : 'The server asks for a login. Set the secret GIT_TOKEN to a token that may read it, and check repository.url.'
  }
  if (says(/Permission denied \(|Host key verification failed/)) {
    return "SSH refused the login. Give the service's user a key and the host's entry in known_hosts, or use an HTTPS URL with GIT_TOKEN."
  }
  if (says(/not found|does not appear to be a git repository|is this a git repository|not a git repository/i)) {
    const orToken = hasToken ? ', and that GIT_TOKEN may read it' : ''
    return `There is no git repository at that address. Check repository.url${orToken}.`
  }
  if (says(/transport '.*' not allowed|strange (hostname|pathname)/)) {
    return 'That kind of address is not allowed. Write repository.url as a path, or as an https, http, ssh or git URL.'
  }
  const quote = oneLine(printed).slice(0, LONGEST_QUOTE)
  if (says(/certificate/i))
    return `The server's certificate is not trusted. Name its authority in GIT_SSL_CAINFO. (${quote})`
  if (says(/unable to (access|connect|look up)|Could not resolve|connect to host/)) {
    return `The server cannot be reached. Check repository.url and the network. (${quote})`
  }
  return `Git could not fetch it. Check repository.url and the free space in dataDir. (${quote})`
}
