import 'uplot/dist/uPlot.min.css';
import './styles/page.css';
import './styles/controls.css';
import './styles/guide.css';
import './styles/bank.css';
import './styles/route.css';
import './styles/slots.css';
import './styles/phones.css';
import './styles/evidence.css';
import { render } from 'preact';
import { App } from './app.tsx';
import { Lab, LabContext } from './lab.ts';

const lab = new Lab();
lab.connect();
render(
  <LabContext.Provider value={lab}>
    <App />
  </LabContext.Provider>,
  document.body,
);
