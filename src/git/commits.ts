import { entriesOf, type Git, orNothing } from './local-git.ts'

const AGENT_EMAIL = 'agent@issue-triage.invalid'

export interface NewCommit {
  message: string
  /** The author's name. The committer is the user, whose key signs. */
  author: string
  parents?: string[]
}

const asInput = (paths: string[]) => ({ input: paths.map((path) => `${path}\0`).join('') })

/** Makes commits in steps, so that one can be checked before any branch points to it. */
export function commitsOf(git: Git) {
  let settings: Promise<{ hasUser: boolean; signs: boolean }> | undefined

  async function readSettings() {
    // The type applies only to commit.gpgsign: any other text is printed as it is.
    const wanted = ['--type=bool-or-str', '--get-regexp', '^(user\\.email|commit\\.gpgsign)$']
    const lines = ((await orNothing(git(['config', ...wanted]))) ?? '').split('\n')
    const signing = lines.findLast((line) => line.startsWith('commit.gpgsign'))
    return { hasUser: lines.some((line) => line.startsWith('user.email')), signs: signing === 'commit.gpgsign true' }
  }

  async function identityOf(author: string) {
    settings ??= readSettings()
    const { hasUser, signs } = await settings
    return {
      // A machine with no user of its own commits as the agent.
      defaults: hasUser ? [] : ['-c', `user.name=${author}`, '-c', `user.email=${AGENT_EMAIL}`],
      env: { GIT_AUTHOR_NAME: author, GIT_AUTHOR_EMAIL: AGENT_EMAIL },
      signing: signs ? ['--gpg-sign'] : [],
    }
  }

  return {
    /** Stages these paths as they are in the tree, deleted ones too. */
    async stage(paths: string[]): Promise<void> {
      await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], asInput(paths))
    },

    async unstage(paths: string[]): Promise<void> {
      if (paths.length) await git(['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'], asInput(paths))
    },

    /** Makes a commit of what is staged, and returns its id. No branch moves. */
    async writeCommit({ message, author, parents = [] }: NewCommit): Promise<string> {
      const { defaults, env, signing } = await identityOf(author)
      const tree = await git(['write-tree'])
      const parentFlags = parents.flatMap((parent) => ['-p', parent])
      return git([...defaults, 'commit-tree', ...signing, ...parentFlags, tree], { input: `${message}\n`, env })
    },

    /** Points the current branch to a commit. The index and the files stay as they are. */
    async moveHead(commit: string): Promise<void> {
      await git(['update-ref', '-m', 'issue-triage', 'HEAD', commit])
    },

    /** Merges a commit into the current branch. If files conflict, it returns them, and leaves all as it was. */
    async merge(commit: string, { message, author }: NewCommit): Promise<string[]> {
      const { defaults, env } = await identityOf(author)
      // A user's settings may forbid a merge commit, or stash and reapply a resolution unasked.
      const flags = ['--quiet', '--ff', '--commit', '--no-squash', '--no-autostash', '--no-rerere-autoupdate']
      try {
        await git([...defaults, 'merge', ...flags, '--message', message, commit], { env })
        return []
      } catch (error) {
        const conflicts = entriesOf(await git(['diff', '--name-only', '--diff-filter=U', '-z']))
        await orNothing(git(['merge', '--abort']))
        if (conflicts.length === 0) throw error
        return conflicts
      }
    },
  }
}
