import { contextBridge, ipcRenderer, webUtils } from 'electron'
import type { DesktopBridge, DesktopCommand } from '../shared/desktop-bridge'
import { CHANNELS, type StreamEnd } from '../shared/desktop-channels'

const bridge: DesktopBridge<File> = {
  openStream({ start, onData, onClose }) {
    const { port1: port, port2: mainPort } = new MessageChannel()
    port.addEventListener('message', ({ data }: MessageEvent<Uint8Array | StreamEnd>) => {
      if (data instanceof Uint8Array) return onData(data)
      port.close()
      onClose(data.reason)
    })
    port.start()
    ipcRenderer.postMessage(CHANNELS.openStream, start, [mainPort])
    return { write: (bytes) => port.postMessage(bytes), close: () => port.postMessage({} satisfies StreamEnd) }
  },
  chooseFolder: () => ipcRenderer.invoke(CHANNELS.chooseFolder),
  pathOf: (file) => webUtils.getPathForFile(file),
  setViewedSession: (session) => ipcRenderer.send(CHANNELS.viewedSession, session),
  onCommand(listener) {
    ipcRenderer.on(CHANNELS.command, (_event, command: DesktopCommand) => listener(command))
    ipcRenderer.send(CHANNELS.command)
  },
}

contextBridge.exposeInMainWorld('sennitDesktop', bridge)
