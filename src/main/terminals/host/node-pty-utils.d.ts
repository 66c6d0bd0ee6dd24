/** The native half of node-pty. It is not public, which is one reason why the version is pinned. */
declare module 'node-pty/lib/utils' {
  interface NativePty {
    fork(
      file: string,
      args: string[],
      env: string[],
      cwd: string,
      cols: number,
      rows: number,
      uid: number,
      gid: number,
      utf8: boolean,
      helperPath: string,
      onExit: (code: number, signal: number) => void,
    ): { fd: number; pid: number; pty: string }
    resize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void
  }

  /** `dir` is relative to node-pty's `lib` folder. */
  export function loadNativeModule(name: 'pty'): { dir: string; module: NativePty }
}
