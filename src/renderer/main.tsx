import { createRoot } from 'react-dom/client'

createRoot(document.getElementById('root')!).render(<h1>Sennit</h1>)
